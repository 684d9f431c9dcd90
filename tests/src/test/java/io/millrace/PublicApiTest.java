package io.millrace;

import static com.tngtech.archunit.core.domain.JavaModifier.PROTECTED;
import static com.tngtech.archunit.core.domain.JavaModifier.PUBLIC;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.millrace.api.Internal;
import io.millrace.api.PublicApi;
import io.millrace.memory.Window;
import io.millrace.transport.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The boundary that docs/api.md describes. */
class PublicApiTest {
  private static final List<JavaClass> API =
      ArchitectureTest.PRODUCT.stream().filter(PublicApiTest::isApi).toList();

  @Test
  void exposesOnlyItsOwnTypesAndTheJdks() {
    assertThat(API).hasSizeGreaterThan(25);
    assertThat(API.stream().flatMap(PublicApiTest::leaks)).isEmpty();
  }

  /** An internal type in each kind of place. */
  @PublicApi
  public interface Leaky extends Iterable<Window> {
    List<? extends State> result();

    void parameter(Window[] windows);

    void failure() throws io.millrace.wire.ProtocolException;

    @Internal
    Window excused();
  }

  @Test
  void wouldNoticeALeak() {
    JavaClass leaky = new ClassFileImporter().importClass(Leaky.class);

    assertThat(leaks(leaky))
        .containsExactlyInAnyOrder(
            "Leaky exposes Window",
            "Leaky.result exposes State",
            "Leaky.parameter exposes Window",
            "Leaky.failure exposes ProtocolException");
  }

  @Test
  void isWhatTheJavadocShows() throws IOException {
    String pom = Files.readString(Path.of("..", "plugin", "pom.xml"));
    Stream<String> shown =
        Pattern.compile("<include>(io/millrace/.*)\\.java</include>")
            .matcher(pom.substring(pom.indexOf("<sourceFileIncludes>")))
            .results()
            .map(file -> file.group(1).replace('/', '.'));

    assertThat(shown)
        .as("sourceFileIncludes in plugin/pom.xml")
        .containsExactlyInAnyOrderElementsOf(
            API.stream().filter(JavaClass::isTopLevelClass).map(JavaClass::getName).toList());
  }

  private static boolean isApi(JavaClass type) {
    return isVisible(type)
        && (type.isAnnotatedWith(PublicApi.class)
            || type.getEnclosingClass().filter(PublicApiTest::isApi).isPresent());
  }

  private static boolean isVisible(HasModifiers element) {
    return element.getModifiers().contains(PUBLIC) || element.getModifiers().contains(PROTECTED);
  }

  private static Stream<String> leaks(JavaClass type) {
    Stream<JavaClass> inherited =
        Stream.<Collection<? extends JavaType>>of(
                type.getSuperclass().stream().toList(),
                type.getInterfaces(),
                type.getTypeParameters())
            .flatMap(Collection::stream)
            .flatMap(parent -> parent.getAllInvolvedRawTypes().stream());
    return Stream.concat(
        leaks(type.getSimpleName(), inherited),
        type.getMembers().stream()
            .filter(member -> isVisible(member) && !member.isAnnotatedWith(Internal.class))
            .flatMap(m -> leaks(type.getSimpleName() + "." + m.getName(), signature(m))));
  }

  private static Stream<String> leaks(String place, Stream<JavaClass> types) {
    return types
        .map(JavaClass::getBaseComponentType)
        .filter(type -> !type.isPrimitive() && !type.getName().startsWith("java.") && !isApi(type))
        .map(type -> place + " exposes " + type.getSimpleName())
        .distinct();
  }

  private static Stream<JavaClass> signature(JavaMember member) {
    return Stream.concat(
        member.getAllInvolvedRawTypes().stream(),
        member instanceof JavaCodeUnit code ? code.getExceptionTypes().stream() : Stream.empty());
  }
}
