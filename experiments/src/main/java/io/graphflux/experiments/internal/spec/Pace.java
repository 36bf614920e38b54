package io.graphflux.experiments.internal.spec;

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

  static Pace read(Yaml trainer) {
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

  private static double step(Yaml trainer) {
    return trainer.get("step_ms").number(0, 0, 60_000);
  }
}
