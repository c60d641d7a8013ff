package dev.alluvium.kernel.internal.features;

import dev.alluvium.kernel.actions.Metadata;
import dev.alluvium.kernel.internal.codec.JsonValues;
import dev.alluvium.kernel.types.DeltaType;
import dev.alluvium.kernel.types.Primitive;
import dev.alluvium.kernel.types.StructField;
import dev.alluvium.kernel.types.StructType;
import dev.alluvium.kernel.types.Widening;
import java.util.List;
import java.util.Map;

/** Old files may hold a narrower type than the schema does. */
final class TypeWideningFeature implements FeatureRules {
  static final TableFeature FEATURE =
      TableFeature.forReadersAndWriters(TableFeatures.TYPE_WIDENING, "typeWidening-preview")
          .withProperties(TableProperty.TYPE_WIDENING)
          .withRules(new TypeWideningFeature());

  @Override
  public boolean wantedBy(Metadata metadata) {
    return TableProperty.TYPE_WIDENING.get(metadata);
  }

  @Override
  public void check(Metadata metadata, Access access) {
    SchemaWalk.fields(metadata.schema()).forEach(TypeWideningFeature::checkChanges);
  }

  private static void checkChanges(StructField field) {
    if (!(field.metadata().get("delta.typeChanges") instanceof List<?> changes)) {
      return;
    }
    for (Object change : changes) {
      Map<?, ?> types = change instanceof Map<?, ?> map ? map : Map.of();
      Object from = types.get("fromType");
      Object to = types.get("toType");
      if (from == null || to == null || !isKnown(typeOf(from), typeOf(to))) {
        throw TableFeatures.unsupported(
            ("The column '%s' changed its type from %s to %s, which the feature 'typeWidening' does"
                    + " not define. Use a client that supports this change.")
                .formatted(field.name(), from, to));
      }
    }
  }

  private static boolean isKnown(DeltaType from, DeltaType to) {
    return from == Primitive.VOID || Widening.allows(from, to);
  }

  private static DeltaType typeOf(Object json) {
    Object schema = Map.of("type", "struct", "fields", List.of(Map.of("name", "", "type", json)));
    return StructType.fromJson(JsonValues.print(schema)).field(0).type();
  }
}
