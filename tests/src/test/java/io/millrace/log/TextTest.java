package io.millrace.log;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextTest {
  /** Controls, the separators of lines and paragraphs, marks of direction, and a hidden tag. */
  @ParameterizedTest
  @ValueSource(
      ints = {
        0, '\t', '\n', '\r', 0x1b, 0x7f, 0x85, 0x9b, 0x2028, 0x2029, 0x61c, 0x200f, 0x202e, 0x2066,
        0xe0041
      })
  void replacesWhatSteersATerminalWithASpace(int character) {
    assertThat(Text.oneLine("a" + Character.toString(character) + "b")).isEqualTo("a b");
  }

  @Test
  void makesOneSpaceOfTheWhiteSpaceAroundABreak() {
    assertThat(Text.oneLine("failed:  \r\n\t at a \n \n b")).isEqualTo("failed: at a b");
  }

  @Test
  void keepsOtherSpacesAndLettersOfAnyScript() {
    String text = " Résumé   שלום  日本 ";

    assertThat(Text.oneLine(text)).isEqualTo(text);
  }

  @Test
  void takesLongRunsOfSpacesAndOfControls() {
    String spaces = " ".repeat(200_000);

    assertThat(Text.oneLine("a" + spaces + "b" + spaces + "\0".repeat(200_000) + spaces + "c"))
        .isEqualTo("a" + spaces + "b c");
  }
}
