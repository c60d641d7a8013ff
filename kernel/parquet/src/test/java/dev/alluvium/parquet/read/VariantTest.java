package dev.alluvium.parquet.read;

import static dev.alluvium.parquet.read.ReferenceWriter.row;
import static dev.alluvium.parquet.read.StoredFile.struct;
import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.kernel.errors.ErrorCode;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructType;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Expected bytes are worked out from the format's "Variant Binary Encoding". */
class VariantTest {
  /** The names b, a and c, with the ids 0, 1 and 2. */
  private static final String NAMES = "010300010203626163";

  private static final String OBJECT =
      """
      optional group typed_value {
        required group c { optional binary value; optional int32 typed_value (INT_8); }
        required group a { optional binary value; } }
      """;

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits.replace(" ", ""));
  }

  private static StoredFile file(String typedField, byte[] value, Object typed) {
    return new ReferenceWriter(
            "optional group c { required binary metadata; optional binary value; "
                + typedField
                + "}")
        .writeColumn(null, row(hex(NAMES), value, typed));
  }

  private static void assertValue(StoredFile file, String expected) {
    assertThat(StoredFile.comparable(file.column(Primitive.VARIANT)))
        .isEqualTo(row(null, row(expected.replace(" ", ""), NAMES)));
  }

  @Test
  void anUnshreddedVariantIsPassedOn() {
    assertValue(file("", hex("0c 07"), null), "0c 07");
  }

  static Stream<Arguments> scalars() {
    return Stream.of(
        Arguments.of("boolean typed_value", true, "04"),
        Arguments.of("boolean typed_value", false, "08"),
        Arguments.of("int32 typed_value (INT_8)", -2, "0c fe"),
        Arguments.of("int32 typed_value (INT_16)", -2, "10 feff"),
        Arguments.of("int32 typed_value", 1, "14 01000000"),
        Arguments.of("int64 typed_value", 1, "18 0100000000000000"),
        Arguments.of("double typed_value", 1.0, "1c 000000000000f03f"),
        Arguments.of("int32 typed_value (DECIMAL(9,2))", 1, "20 02 01000000"),
        Arguments.of("int64 typed_value (DECIMAL(18,3))", 1, "24 03 0100000000000000"),
        Arguments.of(
            "binary typed_value (DECIMAL(38,4))", hex("fe01"), "28 04 01fe" + "ff".repeat(14)),
        Arguments.of("int32 typed_value (DATE)", 1, "2c 01000000"),
        Arguments.of("int64 typed_value (TIMESTAMP(MICROS,true))", 1, "30 0100000000000000"),
        Arguments.of("int64 typed_value (TIMESTAMP(MICROS,false))", 1, "34 0100000000000000"),
        Arguments.of("float typed_value", 1f, "38 0000803f"),
        Arguments.of("binary typed_value", "a", "3c 01000000 61"),
        Arguments.of("binary typed_value (STRING)", "a".repeat(63), "fd" + "61".repeat(63)),
        Arguments.of(
            "binary typed_value (STRING)", "a".repeat(64), "40 40000000" + "61".repeat(64)),
        Arguments.of("int64 typed_value (TIME(MICROS,false))", 1, "44 0100000000000000"),
        Arguments.of("int64 typed_value (TIMESTAMP(NANOS,true))", 1, "48 0100000000000000"),
        Arguments.of("int64 typed_value (TIMESTAMP(NANOS,false))", 1, "4c 0100000000000000"),
        Arguments.of(
            "fixed_len_byte_array(16) typed_value (UUID)",
            hex("0a0b".repeat(8)),
            "50" + "0a0b".repeat(8)),
        Arguments.of("int32 typed_value", null, "00"));
  }

  @ParameterizedTest
  @MethodSource("scalars")
  void scalarsAreEncoded(String field, Object typed, String expected) {
    assertValue(file("optional " + field + ";", null, typed), expected);
  }

  @Test
  void arraysMixTypedAndEncodedElements() {
    String list =
        """
        optional group typed_value (LIST) { repeated group list {
          required group element { optional binary value; optional boolean typed_value; } } }
        """;
    List<Object> yes = row(row(null, true));

    assertValue(
        file(list, null, row(row(yes, row(row(hex("0c07"), null)), row(row(null, null))))),
        "03 03 00010304 04 0c07 00");
    assertValue(file(list, null, row(row())), "03 00 00");
    String offsets =
        IntStream.rangeClosed(0, 256)
            .mapToObj(i -> "%02x%02x".formatted(i & 0xFF, i >> 8))
            .collect(Collectors.joining());
    assertValue(
        file(list, null, row(Collections.nCopies(256, yes))),
        "17 00010000" + offsets + "04".repeat(256));
  }

  @Test
  void objectsUniteTheirFieldsInNameOrderAndLeaveOutMissingOnes() {
    byte[] bIsTrue = hex("02 01 00 0001 04");

    assertValue(
        file(OBJECT, bIsTrue, row(row(null, 7), row(hex("00")))),
        "02 03 010002 03000104 04 0c07 00");
    assertValue(file(OBJECT, null, row(row(null, null), row((Object) null))), "02 00 00");
    assertValue(file(OBJECT, hex("0c07"), null), "0c07");
  }

  @Test
  void contradictionsAreRefused() {
    StructType schema = struct("c", Primitive.VARIANT);
    List<Object> onlyC = row(row(null, 7), row((Object) null));

    file("optional int32 typed_value;", hex("04"), 1)
        .assertRefused(schema, ErrorCode.CORRUPT_TABLE, "column c", "both");
    file(OBJECT, hex("04"), onlyC).assertRefused(schema, ErrorCode.CORRUPT_TABLE, "not an object");
    file(OBJECT, hex("02 01 02 0001 04"), onlyC)
        .assertRefused(schema, ErrorCode.CORRUPT_TABLE, "twice");
    file(OBJECT, hex("42 ffffff7f 00"), onlyC)
        .assertRefused(schema, ErrorCode.CORRUPT_TABLE, "malformed");
    file(OBJECT.replace("group c", "group d"), null, onlyC)
        .assertRefused(schema, ErrorCode.CORRUPT_TABLE, "lacks its shredded field d");
    file("optional int32 typed_value (UINT_32);", null, 1)
        .assertRefused(schema, ErrorCode.SCHEMA_MISMATCH, "uint32");
  }
}
