package dev.alluvium.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.engine.RangeReader;
import dev.alluvium.testkit.FaultyStorage.Fault;
import dev.alluvium.testkit.StorageCall.Kind;
import java.io.IOException;
import java.io.OutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FaultyStorageTest {
  private static final Location FILE = Location.of("memory://bucket/file");

  private final InMemoryStorage files = new InMemoryStorage();
  private final CountingStorage counted = new CountingStorage(files);
  private final FaultyStorage storage = new FaultyStorage(counted);

  @ParameterizedTest
  @CsvSource({"BEFORE, false", "AFTER, true"})
  void failsOnceWithOrWithoutTheEffect(Fault fault, boolean lands) throws IOException {
    storage.failOnce(call -> call.kind() == Kind.PUT_IF_ABSENT, fault);

    assertThatThrownBy(() -> storage.putIfAbsent(FILE, Samples.text("x")))
        .isInstanceOf(IOException.class);

    assertThat(storage.find(FILE).isPresent()).isEqualTo(lands);
    assertThat(storage.putIfAbsent(FILE, Samples.text("x"))).isEqualTo(!lands);
    assertThat(storage.injected()).isEqualTo(1);
  }

  @Test
  void aLostAnswerMakesTheWinnerThinkThatItLost() throws IOException {
    storage.failAfter(0, Fault.ANSWER_LOST);

    assertThat(storage.putIfAbsent(FILE, Samples.text("mine"))).isFalse();
    assertThat(files.get(FILE)).asString(UTF_8).isEqualTo("mine");
  }

  @Test
  void reachesIntoStreamsAndReaders() throws IOException {
    try (OutputStream out = storage.create(FILE)) {
      out.write(new byte[5]);
    }
    storage.failAfter(2, Fault.BEFORE);
    try (RangeReader reader = storage.open(FILE, 5)) {
      reader.readFully(1, new byte[3], 0, 3);
      assertThatThrownBy(() -> reader.readFully(0, new byte[1], 0, 1))
          .hasMessageContaining("READ file");
    }

    assertThat(counted.calls())
        .extracting(StorageCall::kind)
        .containsExactly(Kind.CREATE, Kind.WRITE, Kind.FINISH, Kind.OPEN, Kind.READ);
    assertThat(counted.bytesRead()).isEqualTo(3);
  }
}
