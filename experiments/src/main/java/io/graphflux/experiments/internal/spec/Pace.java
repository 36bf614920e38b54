package io.graphflux.experiments.internal.spec;

import io.graphflux.internal.Messages;
import java.util.Arrays;
import java.util.function.Consumer;

/** How long the trainer takes over each batch. */
public sealed interface Pace {
  /** A trainer that only sleeps. */
  sealed interface Scripted extends Pace {
    /** The length of a step, counted from 0, that begins so many seconds into the run. */
    double millis(long step, double seconds);
  }

  /** Every step is equally long. */
  record Steady(double stepMillis) implements Scripted {
    @Override
    public double millis(long step, double seconds) {
      return stepMillis;
    }
  }

  /** A pause follows each burst of steps. */
  record Bursty(double stepMillis, int burst, double pauseMillis) implements Scripted {
    @Override
    public double millis(long step, double seconds) {
      return stepMillis + ((step + 1) % burst == 0 ? pauseMillis : 0);
    }
  }

  /** It stands still for the last part of each period. */
  record Stalling(double stepMillis, double everySeconds, double stallSeconds) implements Scripted {
    @Override
    public double millis(long step, double seconds) {
      double left = everySeconds - seconds % everySeconds;
      return stepMillis + (left <= stallSeconds ? 1000 * left : 0);
    }
  }

  /** The reference model of the plan's task. */
  record Model(int hidden) implements Pace {}

  /** A user's class, of which each run has an instance of its own. */
  record Own(Class<?> type) implements Pace {}

  static Pace read(Yaml trainer) {
    if (trainer.get("class").isPresent()) {
      return new Own(load(trainer.allowOnly("class").get("class")));
    }
    return switch (trainer.get("pace").text("steady")) {
      case "steady" -> new Steady(step(trainer.allowOnly("pace", "step_ms")));
      case "bursty" ->
          new Bursty(
              step(trainer.allowOnly("pace", "step_ms", "burst", "pause_ms")),
              trainer.get("burst").whole(1, 1_000_000),
              trainer.get("pause_ms").number(0, 60_000));
      case "stalling" -> {
        trainer.allowOnly("pace", "step_ms", "every_seconds", "stall_seconds");
        double every = trainer.get("every_seconds").number(0.01, 3600);
        yield new Stalling(step(trainer), every, trainer.get("stall_seconds").number(0, every));
      }
      case "model" ->
          new Model(trainer.allowOnly("pace", "hidden").get("hidden").whole(64, 1, 16_384));
      default -> throw trainer.get("pace").error("it must be steady, bursty, stalling or model.");
    };
  }

  private static Class<?> load(Yaml name) {
    try {
      Class<?> type =
          Class.forName(name.text(""), false, Thread.currentThread().getContextClassLoader());
      boolean hasConstructor =
          Arrays.stream(type.getConstructors()).anyMatch(each -> each.getParameterCount() == 0);
      if (!Consumer.class.isAssignableFrom(type) || !hasConstructor) {
        throw name.error(
            "it must implement Consumer<Batch>, and have a public constructor with no arguments.");
      }
      return type;
    } catch (ClassNotFoundException | LinkageError e) {
      throw name.error(
          "cannot load " + Messages.clause(e) + ". Name its jars or folder with --trainer-jars.");
    }
  }

  private static double step(Yaml trainer) {
    return trainer.get("step_ms").number(0, 0, 60_000);
  }
}
