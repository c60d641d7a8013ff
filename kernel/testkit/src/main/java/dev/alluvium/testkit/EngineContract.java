package dev.alluvium.testkit;

/**
 * Every suite at once. To test an engine, implement this in a JUnit test class. A store needs only
 * {@link StorageContract} and {@link TableContract}.
 */
public interface EngineContract
    extends StorageContract, JsonContract, ParquetContract, EvaluatorContract, TableContract {}
