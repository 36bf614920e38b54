package io.graphflux.files.internal.yaml;

import io.graphflux.GraphFluxException;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/** Reads a YAML file of plain maps, lists and scalars. */
public final class YamlFile {
  private static final int LONGEST = 64 << 20;

  private YamlFile() {}

  /** Gives the document to a reader, and names the file in whatever that finds wrong with it. */
  public static <T> T read(Path file, Function<Json, T> reader) {
    // Aliases of collections are refused, since a few of them can stand for a tree of any size.
    LoadSettings settings =
        LoadSettings.builder().setCodePointLimit(LONGEST).setMaxAliasesForCollections(0).build();
    try (InputStream in = Files.newInputStream(file)) {
      return reader.apply(
          Json.of(
              Json.tree(
                  Objects.requireNonNullElse(
                      new Load(settings).loadFromInputStream(in), Map.of()))));
    } catch (IOException e) {
      throw Messages.cannot("read", file, e);
    } catch (MarkedYamlEngineException e) {
      String place =
          e.getProblemMark()
              .map(mark -> ", line " + (mark.getLine() + 1) + ", column " + (mark.getColumn() + 1))
              .orElse("");
      throw new GraphFluxException(file + place + ": not valid YAML: " + e.getProblem() + ".", e);
    } catch (YamlEngineException | IllegalArgumentException e) {
      throw new GraphFluxException(file + ": " + Messages.clause(e) + ".", e);
    } catch (StackOverflowError e) {
      throw new GraphFluxException(file + ": it is nested too deeply.", e);
    }
  }
}
