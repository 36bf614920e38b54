package io.graphflux.sample.internal;

import io.graphflux.internal.SettingException;

/**
 * This process lacks a plan's sampler, or has another version of it. Another worker may have it.
 */
public final class UnknownSamplerException extends SettingException {
  private static final long serialVersionUID = 1L;

  UnknownSamplerException(String message) {
    super(message);
  }
}
