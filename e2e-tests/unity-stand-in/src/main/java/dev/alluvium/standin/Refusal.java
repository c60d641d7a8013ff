package dev.alluvium.standin;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;

/** An error answer. The two APIs name the same errors differently. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  enum Kind {
    INVALID_ARGUMENT(400, 400, "InvalidParameterValueException"),
    FAILED_PRECONDITION(400, 400, "InvalidParameterValueException"),
    UNSUPPORTED_TABLE_FORMAT(400, 400, "UnsupportedTableFormatException"),
    UNAUTHENTICATED(401, 401, "NotAuthorizedException"),
    PERMISSION_DENIED(403, 403, "PermissionDeniedException"),
    CATALOG_NOT_FOUND(404, 404, "NoSuchCatalogException"),
    SCHEMA_NOT_FOUND(404, 404, "NoSuchSchemaException"),
    TABLE_NOT_FOUND(404, 404, "NoSuchTableException"),
    SCHEMA_ALREADY_EXISTS(400, 409, "AlreadyExistsException"),
    TABLE_ALREADY_EXISTS(400, 409, "AlreadyExistsException"),
    COMMIT_VERSION_CONFLICT(409, 409, "CommitVersionConflictException"),
    UPDATE_REQUIREMENT_CONFLICT(409, 409, "UpdateRequirementConflictException"),
    RESOURCE_EXHAUSTED(429, 429, "ResourceExhaustedException"),
    INTERNAL(500, 500, "InternalServerErrorException"),
    UNIMPLEMENTED(501, 501, "NotImplementedException");

    private final int status;
    private final int deltaStatus;
    private final String deltaType;

    Kind(int status, int deltaStatus, String deltaType) {
      this.status = status;
      this.deltaStatus = deltaStatus;
      this.deltaType = deltaType;
    }
  }

  private final Kind kind;

  Refusal(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new Refusal(Kind.INVALID_ARGUMENT, otherwise);
    }
  }

  static void requireFields(JsonNode object, String... names) {
    for (String name : names) {
      require(object.hasNonNull(name), name + " is required.");
    }
  }

  int status(boolean deltaApi) {
    return deltaApi ? kind.deltaStatus : kind.status;
  }

  Map<String, Object> body(boolean deltaApi) {
    String message = String.valueOf(getMessage());
    return deltaApi
        ? Map.of(
            "error", Map.of("message", message, "type", kind.deltaType, "code", kind.deltaStatus))
        : Map.of("error_code", kind.name(), "message", message);
  }
}
