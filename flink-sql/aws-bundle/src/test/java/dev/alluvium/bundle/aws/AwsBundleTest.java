package dev.alluvium.bundle.aws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.bundle.testkit.BundleContract;
import dev.alluvium.servers.FaultyProxy;
import dev.alluvium.servers.Minio;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class AwsBundleTest extends BundleContract {
  @Test
  @Tag("services")
  void reachesMinioAloneAndLeavesNothingBehind() throws Exception {
    Minio minio = Minio.shared();
    try (FaultyProxy proxy = FaultyProxy.to(minio.endpoint())) {
      List<String> args = new ArrayList<>(List.of("s3://" + minio.newBucket()));
      minio.optionsThrough(proxy.endpoint()).forEach((key, value) -> args.add(key + "=" + value));
      args.add("s3.role-arn=arn:aws:iam::123456789012:role/lake");
      args.add("s3.sts-endpoint=" + minio.endpoint());

      runAlone(UseS3.class, args.toArray(String[]::new));

      assertThat(proxy.requests())
          .anyMatch(request -> request.target().contains("partNumber=2"))
          .anyMatch(request -> request.target().contains("?delete"));
    }
  }
}
