package dev.alluvium.kernel.types;

/** A sequence of elements of one type. */
public record ArrayType(DeltaType element, boolean containsNull) implements DeltaType {
  @Override
  public Shape shape() {
    return Shape.LISTS;
  }

  @Override
  public String toString() {
    return "array<" + element + (containsNull ? ">" : " not null>");
  }
}
