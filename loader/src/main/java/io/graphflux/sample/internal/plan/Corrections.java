package io.graphflux.sample.internal.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.internal.Sha256;
import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Collects the {@link Correction}s that change one plan's batches, while that plan is checked. */
public final class Corrections {
  /** They only turn corrections off, so they count in an id by the corrections that are left. */
  private static final List<PlanKey<?>> OPT_OUTS =
      List.of(PlanKey.SHOW_UNDATED, PlanKey.SHOW_LABELS, PlanKey.PAST_SPLIT_END);

  private final boolean areOn;
  private final boolean mayScan;
  private final Set<Correction> changing = EnumSet.noneOf(Correction.class);

  public Corrections(boolean areOn, boolean mayScan) {
    this.areOn = areOn;
    this.mayScan = areOn && mayScan;
  }

  /** False only for a batch that the first release recorded. */
  public boolean areOn() {
    return areOn;
  }

  /** Whether the check may read whole columns. That of a query or a fed batch has no time to. */
  public boolean mayScan() {
    return mayScan;
  }

  public void add(Correction correction) {
    changing.add(correction);
  }

  /** The id of a resolved plan. */
  public String idOf(PlanSpec plan) {
    byte[] json = plan.without(OPT_OUTS).toJson().toString().getBytes(UTF_8);
    return Correction.id(new Sha256().add(ByteBuffer.wrap(json)).finish(), changing);
  }
}
