package io.millrace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.testing.Product;
import java.io.IOException;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** What the jar holds besides Millrace. */
class JarTest {

  /** It stands in front of Spark's own jars and the job's, whose libraries it would replace. */
  @Test
  void showsNothingUnderAnotherProjectsName() throws IOException {
    assertThat(files())
        .filteredOn(name -> !name.matches("(io/millrace|META-INF/(standalone|ucx))/.*"))
        .containsExactlyInAnyOrder(
            "META-INF/MANIFEST.MF",
            "META-INF/LICENSE",
            "META-INF/NOTICE",
            "META-INF/services/org.apache.spark.status.AppHistoryServerPlugin");
  }

  @Test
  void hasANoticeForEachLibraryAndALibraryForEachNotice() throws IOException {
    List<String> places =
        Pattern.compile("(?m)  (?:Apache-2.0|BSD-.-Clause|MIT) +(\\S+)$")
            .matcher(text("META-INF/NOTICE"))
            .results()
            .map(row -> row.group(1))
            .toList();
    List<String> foreign =
        files().stream()
            .filter(name -> name.matches(".*\\.(class|so|dylib|dll)"))
            .filter(name -> !name.matches("io/millrace/(?!shaded/).*"))
            .toList();

    assertThat(foreign).isNotEmpty().allMatch(name -> places.stream().anyMatch(name::startsWith));
    assertThat(places).allMatch(place -> foreign.stream().anyMatch(name -> name.startsWith(place)));
    assertThat(text("META-INF/LICENSE")).contains("Apache License", "Version 2.0");
  }

  private static List<String> files() throws IOException {
    try (JarFile jar = new JarFile(Product.JAR.toFile())) {
      return jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName).toList();
    }
  }

  private static String text(String name) throws IOException {
    try (JarFile jar = new JarFile(Product.JAR.toFile())) {
      return new String(jar.getInputStream(jar.getEntry(name)).readAllBytes(), UTF_8);
    }
  }
}
