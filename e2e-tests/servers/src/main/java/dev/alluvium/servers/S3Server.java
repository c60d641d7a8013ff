package dev.alluvium.servers;

import java.net.URI;
import java.util.Map;

/** A server that speaks S3. */
public interface S3Server {
  String REGION = "us-east-1";
  String ACCESS_KEY = "test-access-key";
  String SECRET_KEY = "test-secret-key";

  URI endpoint();

  /** Creates an empty bucket, and returns its name. */
  String newBucket();

  /** The storage options that reach this server. */
  default Map<String, String> options() {
    return optionsThrough(endpoint());
  }

  /** The storage options that reach this server by way of a {@link FaultyProxy}. */
  default Map<String, String> optionsThrough(URI proxy) {
    return Map.of(
        "s3.endpoint", proxy.toString(),
        "s3.region", REGION,
        "s3.path-style-access", "true",
        "s3.access-key", ACCESS_KEY,
        "s3.secret-key", SECRET_KEY);
  }
}
