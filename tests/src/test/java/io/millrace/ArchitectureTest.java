package io.millrace;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The package rules of docs/architecture.md. */
class ArchitectureTest {
  /** A package imports only from those before it. */
  private static final List<String> ORDER =
      List.of(
          "api",
          "config",
          "metrics",
          "loop",
          "memory",
          "wire",
          "fabric",
          "fabric.ucx",
          "membership",
          "connection",
          "fetch",
          "serve",
          "transport",
          "spark",
          "tools");

  static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("/shaded/"))
          .importPackages("io.millrace");

  @Test
  void eachPackageImportsOnlyFromThoseAboveIt() {
    List<String> violations = new ArrayList<>();
    for (JavaClass from : PRODUCT) {
      assertThat(row(from)).as("the row of %s", from.getName()).isNotNegative();
      from.getDirectDependenciesFromSelf().stream()
          .filter(dependency -> row(dependency.getTargetClass()) > row(from))
          .forEach(dependency -> violations.add(dependency.getDescription()));
    }
    assertThat(PRODUCT).hasSizeGreaterThan(50);
    assertThat(violations).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "org.openucx.., io.millrace.fabric.ucx",
    "com.sun.jna.., io.millrace.fabric.ucx",
    "..flatbuffers.., io.millrace.wire..",
    "io.millrace.wire.schema, io.millrace.wire..",
    "org.apache.spark.., io.millrace.spark..",
    "scala.., io.millrace.spark..",
    "io.millrace.spark.., io.millrace.spark..",
    "picocli.., io.millrace.tools..",
    "org.apache.commons.csv, io.millrace.tools..",
  })
  void aLibraryHasOneUser(String library, String user) {
    noClasses()
        .that()
        .resideOutsideOfPackage(user)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(PRODUCT);
  }

  @Test
  void theProtocolKnowsNoClockButItsLoops() {
    noClasses()
        .that()
        .resideInAnyPackage("..connection", "..fetch", "..serve", "..membership")
        .should()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .check(PRODUCT);
  }

  /** The last row that holds the class, so that fabric.ucx is not taken for fabric; or -1. */
  private static int row(JavaClass type) {
    String name = type.getPackageName() + ".";
    return IntStream.range(0, ORDER.size())
        .filter(i -> name.startsWith("io.millrace." + ORDER.get(i) + "."))
        .max()
        .orElse(-1);
  }
}
