package dev.alluvium.unity.internal;

import io.unitycatalog.client.auth.TokenProvider;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The bearer token of each request: a fixed one, or one that OAuth renews. */
final class SignIn {
  static final String TOKEN = "token";
  static final String OAUTH = "oauth.";

  private static final Pattern STATUS = Pattern.compile("HTTP status: (\\d{3})");
  private static final Pattern HEADER_VALUE = Pattern.compile("\\p{Graph}+");

  /** The client's own keys, by their spelling in lower case without dashes and underscores. */
  private static final Map<String, String> OAUTH_KEYS =
      Map.of(
          "oauth.uri", "oauth.uri",
          "oauth.clientid", "oauth.clientId",
          "oauth.clientsecret", "oauth.clientSecret",
          "oauth.scope", "oauth.scope");

  private final Map<String, String> settings;
  private final String secret;
  private volatile TokenProvider provider;

  private SignIn(Map<String, String> settings, String secret) {
    this.settings = settings;
    this.secret = secret;
    this.provider = TokenProvider.create(settings);
  }

  static SignIn of(Map<String, String> options) {
    Map<String, String> oauth = oauthSettings(options);
    String token = options.get(TOKEN);
    if ((token == null) == oauth.isEmpty()) {
      throw UnityProvider.invalid(
          "Unity Catalog needs one way to sign in: either 'token', or 'oauth.uri',"
              + " 'oauth.client-id' and 'oauth.client-secret'.");
    }
    if (token != null) {
      String stripped = token.strip();
      if (!HEADER_VALUE.matcher(stripped).matches()) {
        throw UnityProvider.invalid(
            "The option 'token' is empty, or holds a character that no token has. A server that"
                + " checks no sign-in takes any word.");
      }
      return new SignIn(Map.of("type", "static", TOKEN, stripped), stripped);
    }
    oauth.put("oauth.uri", UnityProvider.address("oauth.uri", oauth.get("oauth.uri")).toString());
    String secret = oauth.get("oauth.clientSecret");
    if (secret == null || !oauth.containsKey("oauth.clientId")) {
      throw UnityProvider.invalid(
          "OAuth needs both of the options 'oauth.client-id' and 'oauth.client-secret'.");
    }
    oauth.put("type", "oauth");
    return new SignIn(Map.copyOf(oauth), secret);
  }

  /** The failure has no cause and no body, since a token server may repeat what it was sent. */
  String token() {
    String token;
    try {
      token = provider.accessToken();
    } catch (RuntimeException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      if (cause instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      Matcher answer = STATUS.matcher(String.valueOf(cause.getMessage()));
      int status = answer.find() ? Integer.parseInt(answer.group(1)) : 0;
      throw UnityFailure.ofSignIn(
          settings.get("oauth.uri"),
          status,
          status == 0 ? cause.getClass().getSimpleName() : "status " + status);
    }
    if (!HEADER_VALUE.matcher(token).matches()) {
      throw UnityFailure.ofSignIn(settings.get("oauth.uri"), 0, "its token is malformed");
    }
    return token;
  }

  /** Forgets a token that was refused. False if there is no other to be had. */
  boolean startOver() {
    if (settings.containsKey(TOKEN)) {
      return false;
    }
    provider = TokenProvider.create(settings);
    return true;
  }

  /** A server's words, without the secrets that it may repeat. */
  String scrub(String text, String sentToken) {
    return text.replace(sentToken, "***").replace(secret, "***");
  }

  private static Map<String, String> oauthSettings(Map<String, String> options) {
    Map<String, String> oauth = new HashMap<>();
    options.forEach(
        (key, value) -> {
          if (key.startsWith(OAUTH)) {
            String known = OAUTH_KEYS.get(key.toLowerCase(Locale.ROOT).replaceAll("[-_]", ""));
            if (known == null) {
              throw UnityProvider.invalid(
                  "Unknown option '%s'. OAuth takes 'oauth.uri', 'oauth.client-id', 'oauth.client-secret' and 'oauth.scope'."
                      .formatted(key));
            }
            if (value.isBlank()) {
              throw UnityProvider.invalid("The option '" + key + "' is empty. Give it a value.");
            }
            oauth.put(known, value.strip());
          }
        });
    return oauth;
  }
}
