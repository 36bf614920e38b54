package io.graphflux.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.transport.Front.Answer;
import io.graphflux.transport.Front.Way;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The workers of one row of {@code fault-scenarios.txt}: each is a {@link Front} of a real worker.
 * The Python tests run this class as a process, so both clients meet the same faults.
 */
final class FaultyWorkers implements AutoCloseable {
  private static final int FIRST_STRUCK_BATCH = 2;
  private static final String AT_START = " at start";
  private static final String ONCE = " once";

  private final RealWorkers real;
  private final List<String> faults;
  private final List<Front> fronts = new ArrayList<>();

  /** The front that has each fault, by the fault's place in the row. */
  private final Map<Integer, Front> struck = new HashMap<>();

  private int struckBatch = -1;
  private volatile String earlierBatch = "";

  FaultyWorkers(RealWorkers real, String row) throws IOException {
    this.real = real;
    faults = List.of(row.split(", ", -1));
    for (int place = 0; place < faults.size(); place++) {
      Front front = new Front(real.right);
      fronts.add(front);
      front.onBatch = answer -> beforeFault(front, answer).go(answer);
    }
    for (int place = 0; place < faults.size(); place++) {
      if (faults.get(place).endsWith(AT_START)) {
        Front front = fronts.get(place);
        front.onOther = strike(front, place);
      }
    }
  }

  /**
   * Takes a folder for the stores. It reads a row's workers as a line, and prints their {@link
   * #addresses}. It then prints each further line as {@link #expand} gives it, until an empty one
   * ends the row.
   */
  public static void main(String[] folder) throws IOException {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (RealWorkers real = new RealWorkers(Path.of(folder[0]))) {
      for (String row = in.readLine(); row != null; row = in.readLine()) {
        try (FaultyWorkers workers = new FaultyWorkers(real, row)) {
          System.out.println(String.join(",", workers.addresses()));
          for (String text = in.readLine(); text != null && !text.isEmpty(); text = in.readLine()) {
            System.out.println(workers.expand(text));
          }
        }
      }
    }
  }

  String[] addresses() {
    return fronts.stream().map(Front::address).toArray(String[]::new);
  }

  /** Replaces $1 with the address of the worker that has the row's first fault, and so on. */
  synchronized String expand(String text) {
    String expanded = text;
    for (Map.Entry<Integer, Front> each : struck.entrySet()) {
      expanded = expanded.replace("$" + (each.getKey() + 1), each.getValue().address());
    }
    return expanded;
  }

  boolean hasConnections() {
    return fronts.stream().anyMatch(front -> !front.connections.isEmpty());
  }

  /**
   * Workers get the row's faults in the order in which they are asked for one batch, so the first
   * fault strikes whichever worker the client prefers.
   */
  private synchronized Way beforeFault(Front front, Answer answer) throws IOException {
    if (struck.containsValue(front)) {
      return front.onBatch;
    }
    if (struckBatch < 0 && answer.number() >= FIRST_STRUCK_BATCH) {
      struckBatch = answer.number();
    }
    if (answer.number() != struckBatch) {
      earlierBatch = answer.number() < FIRST_STRUCK_BATCH ? answer.body() : earlierBatch;
      return Answer::send;
    }
    int place = 0;
    while (struck.containsKey(place)) {
      place++;
    }
    return strike(front, place);
  }

  private Way strike(Front front, int place) throws IOException {
    struck.put(place, front);
    String name = faults.get(place).replace(AT_START, "");
    Way fault = start(name.replace(ONCE, ""), front);
    AtomicBoolean isOver = new AtomicBoolean();
    Way once =
        answer -> {
          boolean hits = answer.number() < 0 || answer.number() == struckBatch();
          (hits && !isOver.getAndSet(true) ? fault : (Way) Answer::send).go(answer);
        };
    Way way = name.endsWith(ONCE) ? once : fault;
    front.onBatch = way;
    return way;
  }

  private synchronized int struckBatch() {
    return struckBatch;
  }

  /** Does what a fault does to a worker at once, and gives what it then does to each answer. */
  private Way start(String fault, Front front) throws IOException {
    switch (fault) {
      case "killed" -> front.close();
      case "has another graph" -> front.restartAs(real.withOtherGraph);
      case "needs another token" -> front.restartAs(real.withOtherToken);
      case "restarts" -> {
        int plans = front.plans.size();
        front.restartAs(real.right);
        Way forgotten = way("never keeps the plan");
        return answer -> (front.plans.size() > plans ? way("well") : forgotten).go(answer);
      }
      default -> {
        return way(fault);
      }
    }
    return Answer::send;
  }

  private Way way(String fault) {
    Way way = ways().get(fault);
    if (way == null) {
      throw new IllegalArgumentException("There is no fault \"" + fault + "\".");
    }
    return way;
  }

  private Map<String, Way> ways() {
    Map<String, Way> ways = new HashMap<>();
    ways.put("well", Answer::send);
    ways.put("hangs up", Answer::hangUp);
    ways.put("cuts", halfAndThen(Answer::hangUp));
    ways.put("stalls", Answer::stall);
    ways.put("stalls in the body", halfAndThen(Answer::stall));
    ways.put("drips", Answer::drip);
    ways.put("flips a bit", Answer::sendFlipped);
    ways.put("speaks no HTTP", answer -> answer.write("rubbish\r\n\r\n"));
    ways.put("is another server", answer -> answer.refuse(418, "<html>"));
    ways.put(
        "is of an older release",
        answer ->
            answer.write(
                answer.head().replaceFirst("(?i)graphflux-checksum", "other")
                    + answer.body()
                    + "0000"));
    ways.put("sends nothing", answer -> answer.send(""));
    ways.put("sends noise", answer -> answer.send("x".repeat(5000)));
    ways.put("sends another batch", answer -> answer.send(earlierBatch));
    ways.put(
        "announces too little", answer -> answer.send(answer.body().length() - 64, answer.body()));
    ways.put("announces too much", answer -> answer.send(1 << 30, answer.body()));
    ways.put(
        "has another sampler",
        answer -> answer.send(answer.body().replaceFirst("\"sampler\":\\d+", "\"sampler\":99")));
    ways.put("rejects", FaultyWorkers::reject);
    ways.put("never keeps the plan", refusal(404, "No plan.", false));
    ways.put("has lost the version", refusal(410, "It is gone.", false));
    ways.put("breaks", refusal(500, "It broke.", false));
    ways.put("is past a limit", refusal(500, "Too large.", true));
    ways.put("is overloaded", refusal(503, "Too busy.", false));
    return ways;
  }

  private static Way halfAndThen(Way end) {
    return answer -> {
      answer.sendHalf();
      end.go(answer);
    };
  }

  private static Way refusal(int status, String cause, boolean recurs) {
    return answer ->
        answer.refuse(status, "{\"cause\":\"" + cause + "\",\"recurs\":" + recurs + "}");
  }

  /** As a worker whose graph a plan does not fit, which still describes that graph. */
  private static void reject(Answer answer) throws Exception {
    if (answer.request().startsWith("GET /v1/graph")) {
      answer.send();
    } else {
      refusal(400, "Wrong call.", false).go(answer);
    }
  }

  @Override
  public void close() throws IOException {
    for (Front front : fronts) {
      front.close();
    }
  }
}
