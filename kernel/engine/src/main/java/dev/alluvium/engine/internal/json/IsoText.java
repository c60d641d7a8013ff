package dev.alluvium.engine.internal.json;

import java.time.DateTimeException;
import java.time.LocalDate;

/**
 * One ISO 8601 date or time, parsed in place: a formatter would take most of the time that a
 * statistics document needs. Bad text is a {@link DateTimeException} or {@link
 * ArithmeticException}.
 */
final class IsoText {
  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final long SECONDS_PER_DAY = 86_400;

  private final char[] text;
  private final int end;
  private int next;

  IsoText(char[] text, int start, int length) {
    this.text = text;
    this.next = start;
    this.end = start + length;
  }

  int days() {
    long days = date();
    require(next == end);
    return Math.toIntExact(days);
  }

  /**
   * Microseconds since the epoch. A wall-clock time may lack the time of day, and has no offset.
   */
  long micros(boolean instant) {
    long seconds = date() * SECONDS_PER_DAY;
    long fraction = 0;
    if (instant || next < end) {
      require(take('T') || take(' '));
      seconds += 3600L * twoDigits(23);
      require(take(':'));
      seconds += 60L * twoDigits(59);
      if (take(':')) {
        seconds += twoDigits(59);
        fraction = take('.') ? fraction() : 0;
      }
      int offset = offset();
      require(next == end && (instant || offset == 0));
      seconds -= offset;
    }
    return Math.addExact(Math.multiplyExact(seconds, MICROS_PER_SECOND), fraction);
  }

  private long date() {
    int sign = sign();
    int year = 100 * twoDigits(99) + twoDigits(99);
    for (int extra = 0; extra < 4 && atDigit(); extra++) {
      year = 10 * year + digit();
    }
    require(take('-'));
    int month = twoDigits(12);
    require(take('-'));
    return LocalDate.of(sign < 0 ? -year : year, month, twoDigits(31)).toEpochDay();
  }

  private long fraction() {
    require(atDigit());
    long micros = 0;
    for (long unit = MICROS_PER_SECOND / 10; atDigit(); unit /= 10) {
      int digit = digit();
      require(unit > 0 || digit == 0);
      micros += digit * unit;
    }
    return micros;
  }

  private int offset() {
    int sign = take('Z') ? 0 : sign();
    if (sign == 0) {
      return 0;
    }
    int seconds = 3600 * twoDigits(18);
    for (int unit = 60; unit > 0 && (take(':') || atDigit()); unit /= 60) {
      seconds += unit * twoDigits(59);
    }
    return sign * seconds;
  }

  private int sign() {
    return take('-') ? -1 : take('+') ? 1 : 0;
  }

  private int twoDigits(int max) {
    int value = 10 * digit() + digit();
    require(value <= max);
    return value;
  }

  private int digit() {
    require(atDigit());
    return text[next++] - '0';
  }

  private boolean atDigit() {
    return next < end && text[next] >= '0' && text[next] <= '9';
  }

  private boolean take(char expected) {
    boolean found = next < end && text[next] == expected;
    next += found ? 1 : 0;
    return found;
  }

  private static void require(boolean holds) {
    if (!holds) {
      throw new DateTimeException("not an ISO 8601 value of this type");
    }
  }
}
