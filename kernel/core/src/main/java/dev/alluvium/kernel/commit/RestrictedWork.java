package dev.alluvium.kernel.commit;

/** Work on a catalog-managed table that needs its catalog's permission. */
public enum RestrictedWork {
  OPTIMIZE,
  VACUUM,
  LOG_CLEANUP
}
