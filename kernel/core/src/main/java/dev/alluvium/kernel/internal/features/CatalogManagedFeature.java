package dev.alluvium.kernel.internal.features;

import dev.alluvium.kernel.actions.Metadata;

/** A catalog decides which commits exist, so the files of the log are not the whole truth. */
final class CatalogManagedFeature implements FeatureRules {
  static final TableFeature FEATURE =
      TableFeature.forReadersAndWriters("catalogManaged", "catalogOwned-preview")
          .permittingOnly()
          .withRules(new CatalogManagedFeature())
          .noting("Access by path could miss commits.");

  @Override
  public boolean wantedBy(Metadata metadata) {
    return false;
  }

  @Override
  public void check(Metadata metadata, Access access) {
    throw TableFeatures.unsupported(
        "The table has the feature 'catalogManaged': a catalog owns its commits, and access by"
            + " path could miss some. Use a client that goes through that catalog.");
  }
}
