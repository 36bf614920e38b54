package io.graphflux.sample.internal;

/**
 * This process lacks a plan's sampler, or has another version of it. Another worker may have it.
 */
public final class UnknownSamplerException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  UnknownSamplerException(String message) {
    super(message);
  }
}
