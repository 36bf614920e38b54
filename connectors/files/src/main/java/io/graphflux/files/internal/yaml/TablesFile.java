package io.graphflux.files.internal.yaml;

import static java.util.Objects.requireNonNull;

import io.graphflux.files.MissingNodes;
import io.graphflux.files.internal.Format;
import io.graphflux.files.internal.ImportJob;
import io.graphflux.files.internal.ImportOptions;
import io.graphflux.files.internal.table.KeyDictionary;
import io.graphflux.files.internal.table.TableImporter;
import io.graphflux.files.internal.table.TableSpec;
import io.graphflux.frame.Column;
import io.graphflux.frame.ElementType;
import io.graphflux.frame.internal.TimeUnits;
import io.graphflux.graph.Relation;
import io.graphflux.internal.Json;
import io.graphflux.internal.Messages;
import io.graphflux.internal.Setting;
import io.graphflux.internal.SettingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** GraphFlux's own description of a graph's tables. */
public final class TablesFile implements Format {
  /** The file that describes a folder. */
  public static final String NAME = "graph.yaml";

  public static final int VERSION = 1;

  private static final List<String> KEYS =
      List.of("version", "nodes", "edges", "graphs", "undirected", "time_unit", "epoch_unit");

  @Override
  public String name() {
    return "a YAML description of tables";
  }

  @Override
  public boolean recognises(Path source) {
    Path file = fileOf(source);
    return Files.isRegularFile(file) && file.toString().matches("(?is).*\\.ya?ml");
  }

  @Override
  public void read(Path source, ImportJob job) {
    Path file = fileOf(source);
    YamlFile.read(file, document -> read(file, document, job));
  }

  private static Path fileOf(Path source) {
    return Files.isDirectory(source) ? source.resolve(NAME) : source;
  }

  private static Map<String, KeyDictionary> read(Path file, Json document, ImportJob job) {
    int version = document.get("version").optional(Json::int32).orElse(VERSION);
    if (version != VERSION) {
      throw new IllegalArgumentException(
          "it has version "
              + version
              + ", and this GraphFlux reads "
              + VERSION
              + (version > VERSION ? ". Upgrade GraphFlux" : ""));
    }
    TableEntries entries =
        new TableEntries(file, TableEntries.allow(document, KEYS), job.scratch().holds(file));
    readOptions(document, job);
    List<Json> nodeEntries = TableEntries.oneOrMore(document.get("nodes"));
    List<TableSpec> tables = new ArrayList<>();
    nodeEntries.forEach(entry -> tables.add(entries.nodes(entry)));
    List<Json> edgeEntries = TableEntries.oneOrMore(document.get("edges"));
    edgeEntries.forEach(entry -> tables.add(entries.edges(entry)));
    if (tables.isEmpty()) {
      throw new IllegalArgumentException("it names no table. List them under nodes and edges");
    }
    IdFiles ids = new IdFiles(entries, job);
    document
        .get("graphs")
        .optional(graphs -> GraphsEntry.read(graphs, entries, ids, job))
        .ifPresent(job::list);
    Map<String, KeyDictionary> keys = TableImporter.read(tables, job);
    Set<List<String>> given = new HashSet<>();
    for (Json entry : nodeEntries) {
      String type = TableEntries.nodeType(entry);
      TableEntries.members(entry.get("splits"), Function.identity())
          .forEach(
              (name, splitFile) -> {
                if (!given.add(List.of(type, name))) {
                  throw new IllegalArgumentException(
                      "split "
                          + Messages.quote(name)
                          + " of "
                          + Messages.quote(type)
                          + " is given twice. Keep one");
                }
                job.builder()
                    .split(type, name, ids.nodes(splitFile, type, requireNonNull(keys.get(type))));
              });
    }
    readEdgeSplits(edgeEntries, tables.subList(nodeEntries.size(), tables.size()), ids, job);
    return keys;
  }

  private static void readEdgeSplits(
      List<Json> entries, List<TableSpec> tables, IdFiles ids, ImportJob job) {
    Map<Relation, Map<String, Column>> splits = new LinkedHashMap<>();
    for (int i = 0; i < entries.size(); i++) {
      Json entry = entries.get(i);
      if (entry.get("splits").isPresent()) {
        TableSpec table = tables.get(i);
        if (table.relationColumn != null || job.options().missingNodes == MissingNodes.DROP) {
          throw new SettingException(
              "splits of edges count a relation's rows, so they go with neither relation_column nor"
                  + " "
                  + Setting.MISSING_NODES.to("drop"));
        }
        Relation relation = requireNonNull(table.relation);
        if (splits.put(
                relation, entry.get("splits").map(file -> ids.numbers(file, ElementType.INT64)))
            != null) {
          throw new IllegalArgumentException(
              "two tables of " + relation + " have splits. List them all under one");
        }
      }
    }
    splits.forEach(job.builder()::splits);
  }

  /** The user's own options come first. */
  private static void readOptions(Json document, ImportJob job) {
    ImportOptions options = job.options();
    document
        .get("undirected")
        .optional(Json::bool)
        .ifPresent(both -> job.undirectedByDefault(relation -> both));
    options.timeUnit = unit(document.get("time_unit"), options.timeUnit);
    options.epochUnit = unit(document.get("epoch_unit"), options.epochUnit);
  }

  private static @Nullable TimeUnit unit(Json written, @Nullable TimeUnit chosen) {
    TimeUnit unit = written.optional(Json::text).map(TimeUnits::parse).orElse(null);
    return chosen == null ? unit : chosen;
  }
}
