package io.graphflux.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * What Spark marks {@code private[spark]} is public to Java's compiler, so these lists name what is
 * allowed. Add only what Spark's Scaladoc shows.
 */
class PublicInterfacesTest {
  private static final String SPARK = "org.apache.spark.";
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("io.graphflux.spark");

  /** The DataFrame API and the Java API. */
  private static final List<String> TYPES =
      List.of(
          "api\\.java\\..*",
          "sql\\.(Column|Dataset|Encoders?|RelationalGroupedDataset|Row|RowFactory|functions)",
          "sql\\.types\\..*");

  /** Of the other types, these members only. */
  private static final List<String> MEMBERS =
      List.of(
          "SparkConf#(contains|get|getInt)",
          "SparkContext#(addSparkListener|removeSparkListener|getConf|hadoopConfiguration|isStopped)",
          "SparkException#.*",
          "SparkFiles#getRootDirectory",
          "SparkThrowable#getCondition",
          "TaskContext#(get|isInterrupted|partitionId|taskAttemptId)",
          "TaskKilledException#<init>",
          "scheduler\\.SparkListener#<init>",
          "scheduler\\.SparkListenerTask(Start|End)#taskInfo",
          "scheduler\\.TaskInfo#(host|taskId)",
          "sql\\.RuntimeConfig#getAll",
          "sql\\.SparkSession#(conf|createDataFrame|sparkContext|version)",
          "storage\\.StorageLevel#DISK_ONLY",
          "util\\.SerializableConfiguration#(<init>|value)");

  private static boolean isAllowed(String member) {
    return TYPES.stream().anyMatch(type -> member.matches(type + "#.*"))
        || MEMBERS.stream().anyMatch(member::matches);
  }

  @Test
  void theConnectorCallsOnlySparksPublicMembers() {
    assertThat(
            CLASSES.stream()
                .flatMap(type -> type.getAccessesFromSelf().stream())
                .map(access -> access.getTargetOwner().getName() + "#" + access.getName())
                .filter(member -> member.startsWith(SPARK))
                .map(member -> member.substring(SPARK.length()))
                .distinct())
        .contains("sql.SparkSession#version")
        .filteredOn(member -> !isAllowed(member))
        .isEmpty();
  }

  @Test
  void theConnectorExtendsOnlySparksFunctionsAndItsListener() {
    assertThat(
            CLASSES.stream()
                .flatMap(type -> type.getAllClassesSelfIsAssignableTo().stream())
                .map(type -> type.getName())
                .filter(name -> name.startsWith(SPARK)))
        .isNotEmpty()
        .allMatch(name -> name.matches(".*\\.(api\\.java\\.function\\..*|SparkListener.*)"));
  }
}
