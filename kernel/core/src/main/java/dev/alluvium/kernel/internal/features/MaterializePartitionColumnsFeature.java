package dev.alluvium.kernel.internal.features;

import dev.alluvium.kernel.actions.Metadata;

/** Data files also hold the partition columns. Ours do not, which matters only if there are any. */
final class MaterializePartitionColumnsFeature implements FeatureRules {
  static final TableFeature FEATURE =
      TableFeature.forWriters("materializePartitionColumns")
          .permittingOnly(Access.READ, Access.ALTER, Access.MAINTAIN)
          .withRules(new MaterializePartitionColumnsFeature())
          .noting("In use only in a partitioned table.");

  @Override
  public boolean wantedBy(Metadata metadata) {
    return false;
  }

  @Override
  public boolean inUse(Metadata metadata) {
    return !metadata.partitionColumns().isEmpty();
  }
}
