package dev.alluvium.flink.internal.sink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;

class KeyHashTest {
  @Test
  void digitsBeyondTheDeclaredPrecisionDoNotChooseTheWriter() {
    assertThat(hash(new TimestampType(3), TimestampData.fromEpochMillis(5, 123_000)))
        .isEqualTo(hash(new TimestampType(3), TimestampData.fromEpochMillis(5)))
        .isEqualTo(5);
  }

  @Test
  void paddingDoesNotChooseTheWriter() {
    assertThat(hash(VarCharType.STRING_TYPE, StringData.fromString("a  ")))
        .isEqualTo(hash(VarCharType.STRING_TYPE, StringData.fromString("a")))
        .isEqualTo(128);
  }

  private static int hash(LogicalType type, Object value) {
    return new KeyHash(RowType.of(type), List.of("f0")).getKey(GenericRowData.of(value));
  }
}
