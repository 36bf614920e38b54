package io.graphflux.internal;

import org.jspecify.annotations.Nullable;

/** An {@link IllegalArgumentException} whose message may name a {@link Setting}. */
public class SettingException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  /** Marks mean nothing in another process. */
  final transient @Nullable String marked;

  public SettingException(String message) {
    this(message, null);
  }

  public SettingException(String message, @Nullable Throwable cause) {
    super(Setting.spell(message), cause);
    marked = message;
  }
}
