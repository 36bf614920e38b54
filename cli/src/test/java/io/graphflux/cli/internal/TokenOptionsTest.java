package io.graphflux.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TokenOptionsTest {
  @Test
  void theTokenOutlastsAFileThatEmptiesAsAPipeDoes(@TempDir Path folder) throws IOException {
    TokenOptions options = new TokenOptions();
    options.file = Files.writeString(folder.resolve("token"), "0123456789abcdef\n");
    assertThat(options.token()).contains("0123456789abcdef");

    Files.writeString(folder.resolve("token"), "");

    assertThat(options.token()).contains("0123456789abcdef");
  }
}
