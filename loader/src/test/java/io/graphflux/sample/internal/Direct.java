package io.graphflux.sample.internal;

import io.graphflux.draw.internal.Snapshot;
import io.graphflux.memory.internal.FileCheck;
import io.graphflux.memory.internal.Reservation;
import io.graphflux.sample.Plan;
import io.graphflux.sample.internal.block.HeldRows;
import io.graphflux.sample.internal.block.SampleBlock;
import java.util.List;

/** Makes samples on the calling thread, with no loader. */
public final class Direct {
  private final SampleMaker maker = new SampleMaker(1);

  public static CheckedPlan check(Plan plan, Snapshot snapshot) {
    return CheckedPlan.of(plan, snapshot, Samplers.find(plan, List.of()));
  }

  public SampleBlock sample(CheckedPlan plan, long epoch, long number, Reservation reservation) {
    return plan.snapshot()
        .lifetime()
        .read(
            FileCheck.READ,
            () ->
                maker.make(
                    plan,
                    epoch,
                    number,
                    plan.seedPositions(epoch, number),
                    HeldRows.NONE,
                    reservation));
  }
}
