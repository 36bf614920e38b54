package io.graphflux.device;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.djl.Model;
import ai.djl.ndarray.NDList;
import ai.djl.nn.Block;
import io.graphflux.device.internal.TensorKernels;
import io.graphflux.device.internal.Torch;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Records what the script is asked to do, by standing between {@link Torch} and the engine. */
final class ScriptCalls {
  static final String SORT = "a sort";
  static final String READ = "a read back";

  /** Operations that give a tensor's value to the host, or whose result's size depends on one. */
  private static final Pattern WAITS =
      Pattern.compile(
          "\\b(int|float|bool)\\((?!n\\[)|\\b(item|tolist|masked_select|nonzero|bincount|repeat_interleave|_?unique\\w*)\\(");

  private ScriptCalls() {}

  /**
   * The methods that some work calls, in order, each followed by any {@link #SORT} or {@link #READ}
   * that it involves.
   */
  static List<String> of(Runnable work) {
    Map<String, String> methods = methods();
    Model model = model();
    Block real = model.getBlock();
    List<String> calls = new ArrayList<>();
    model.setBlock(
        (Block)
            Proxy.newProxyInstance(
                Block.class.getClassLoader(),
                new Class<?>[] {Block.class},
                (proxy, method, arguments) -> {
                  NDList inputs = (NDList) arguments[1];
                  String name =
                      inputs.get(inputs.size() - 1).getName().replace("module_method:", "");
                  calls.add(name);
                  if (Pattern.compile("torch\\.(arg)?sort\\(").matcher(methods.get(name)).find()) {
                    calls.add(SORT);
                  }
                  if (WAITS.matcher(methods.get(name)).find() || isForJava()) {
                    calls.add(READ);
                  }
                  return method.invoke(real, arguments);
                }));
    try {
      work.run();
    } finally {
      model.setBlock(real);
    }
    return calls;
  }

  /** Whether the call comes from one of the three kernels that give Java an answer. */
  private static boolean isForJava() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames.anyMatch(
                    frame ->
                        frame.getClassName().equals(TensorKernels.class.getName())
                            && Set.of("extent", "ascends", "toArray")
                                .contains(frame.getMethodName())));
  }

  private static Map<String, String> methods() {
    try (InputStream script = Torch.class.getResourceAsStream("operations.torchscript")) {
      return Stream.of(new String(script.readAllBytes(), UTF_8).split("\n  def "))
          .skip(1)
          .collect(Collectors.toMap(text -> text.substring(0, text.indexOf('(')), text -> text));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Model model() {
    Torch.engine();
    try {
      Field loaded = Torch.class.getDeclaredField("loaded");
      Field operations = Torch.class.getDeclaredField("operations");
      loaded.setAccessible(true);
      operations.setAccessible(true);
      return (Model) operations.get(loaded.get(null));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Torch keeps its script elsewhere", e);
    }
  }
}
