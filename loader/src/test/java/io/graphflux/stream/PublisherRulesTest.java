package io.graphflux.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.Fixtures;
import io.graphflux.batch.Batch;
import io.graphflux.sample.Plan;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Publisher;
import org.reactivestreams.tck.PublisherVerification;
import org.reactivestreams.tck.TestEnvironment;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;

class PublisherRulesTest {
  /** The kit's rules, on a plan of one batch an epoch. Its subscribers close no batch. */
  private static final class Rules extends PublisherVerification<Batch> {
    private final Loader loader;

    Rules(Loader loader) {
      super(new TestEnvironment(10_000, 50, 5), 300);
      this.loader = loader;
    }

    @Override
    public Publisher<Batch> createPublisher(long elements) {
      return loader.epochs(0, elements);
    }

    @Override
    public Publisher<Batch> createFailedPublisher() {
      Loader closed = Loader.of(Fixtures.ring(2), Plan.nodes());
      closed.close();
      return closed.epoch(0);
    }
  }

  /** Gives TestNG the one instance. */
  public static final class Kit {
    static Loader loader;

    @org.testng.annotations.Factory
    public Object[] rules() {
      return new Object[] {new Rules(loader)};
    }
  }

  @Test
  void theLoadersPublisherPassesTheReactiveStreamsKit() {
    TestListenerAdapter results = new TestListenerAdapter();
    TestNG runner = new TestNG(false);
    runner.setVerbose(0);
    runner.setTestClasses(new Class<?>[] {Kit.class});
    runner.addListener(results);
    try (Loader loader = Loader.of(Fixtures.ring(2), Plan.nodes(), Flow.defaults().threads(2))) {
      Kit.loader = loader;
      runner.run();
    }

    assertThat(results.getFailedTests())
        .map(rule -> rule.getName() + ": " + rule.getThrowable())
        .isEmpty();
    // The optional rules of multicast want equal elements, and each subscriber has batches of its
    // own.
    assertThat(results.getSkippedTests())
        .map(ITestResult::getName)
        .allMatch(name -> name.startsWith("untested_") || name.contains("_multicast_"));
    assertThat(results.getPassedTests())
        .map(ITestResult::getName)
        .filteredOn(name -> name.startsWith("required_"))
        .hasSizeGreaterThan(20);
  }
}
