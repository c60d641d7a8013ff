package dev.alluvium.kernel.types;

import java.util.List;

/** The changes of type that lose nothing: those of the protocol's "Type Widening". */
public final class Widening {
  private static final List<DeltaType> INTEGERS =
      List.of(Primitive.BYTE, Primitive.SHORT, Primitive.INT, Primitive.LONG);
  private static final DecimalType INT_AS_DECIMAL = new DecimalType(10, 0);
  private static final DecimalType LONG_AS_DECIMAL = new DecimalType(20, 0);

  private Widening() {}

  /**
   * Whether the types are equal, or values of the first can be read as the second. Not recursive.
   */
  public static boolean allows(DeltaType from, DeltaType to) {
    if (from.equals(to)) {
      return true;
    }
    int rank = INTEGERS.indexOf(from);
    if (rank >= 0) {
      boolean isLong = from == Primitive.LONG;
      return INTEGERS.indexOf(to) > rank
          || (to == Primitive.DOUBLE && !isLong)
          || allows(isLong ? LONG_AS_DECIMAL : INT_AS_DECIMAL, to);
    }
    if (from instanceof DecimalType narrow && to instanceof DecimalType wide) {
      int addedScale = wide.scale() - narrow.scale();
      return addedScale >= 0 && wide.precision() - narrow.precision() >= addedScale;
    }
    return (from == Primitive.FLOAT && to == Primitive.DOUBLE)
        || (from == Primitive.DATE && to == Primitive.TIMESTAMP_NTZ);
  }
}
