package dev.alluvium.shell;

import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.servers.Azurite;
import dev.alluvium.servers.GcsStandIn;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Flink SQL on both stores at once, through the shaded jars. */
@Tag("services")
class AzureAndGcsTest {
  @Test
  void aTableIsCopiedFromGoogleCloudToAzure() throws Exception {
    Azurite azurite = Azurite.shared();
    try (GcsStandIn gcs = new GcsStandIn()) {
      String output =
          SharedCluster.run(
              """
              SET 'azure.endpoint' = '%s/%s';
              SET 'fs.azure.account.key.%s' = '%s';
              CREATE TABLE source (n INT, part STRING) PARTITIONED BY (part) WITH (
                'connector' = 'delta', 'table-path' = '%s/t',
                'gcs.endpoint' = '%s', 'gcs.access-token' = '%s');
              CREATE TABLE target (n INT, part STRING) PARTITIONED BY (part)
              WITH ('connector' = 'delta', 'table-path' = '%s/t');
              INSERT INTO source VALUES (4000, 'a b:c'), (321, 'd/é');
              INSERT INTO target SELECT * FROM source;
              SET 'execution.runtime-mode' = 'batch';
              SELECT SUM(n), MAX(part) FROM target;
              """
                  .formatted(
                      azurite.endpoint(),
                      Azurite.ACCOUNT,
                      Azurite.HOST,
                      Azurite.KEY,
                      gcs.newBucket(),
                      gcs.endpoint(),
                      gcs.newToken(),
                      azurite.newContainer()));

      assertThat(output).contains(" 4321 |", " d/é |");
    }
  }
}
