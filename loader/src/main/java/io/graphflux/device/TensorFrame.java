package io.graphflux.device;

import ai.djl.ndarray.NDArray;
import io.graphflux.device.internal.Torch;
import io.graphflux.internal.Messages;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;

/** Named tensors, each made when it is first asked for. Immutable. */
record TensorFrame(Map<String, Lazy<NDArray>> columns) {
  NDArray get(String name) {
    return Messages.named(columns, name, "column").get();
  }

  TensorFrame with(String name, Lazy<NDArray> column) {
    Map<String, Lazy<NDArray>> more = new LinkedHashMap<>(columns);
    more.put(name, column);
    return new TensorFrame(more);
  }

  /** With each tensor changed, given its name. */
  TensorFrame map(BiFunction<String, NDArray, NDArray> change) {
    Map<String, Lazy<NDArray>> changed = new LinkedHashMap<>(columns);
    changed.replaceAll((name, column) -> column.map(tensor -> change.apply(name, tensor)));
    return new TensorFrame(changed);
  }

  TensorFrame head(long rows) {
    return map((name, tensor) -> Torch.head(tensor, tensor, rows));
  }

  TensorFrame select(NDArray rows) {
    return map((name, tensor) -> Torch.select(tensor, rows));
  }

  void make() {
    columns.values().forEach(Lazy::get);
  }
}
