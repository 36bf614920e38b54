package io.graphflux.cli.internal;

import io.graphflux.internal.Messages;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;

/** Lets a call find classes in a user's jars or folders, which stay open as long as the process. */
final class UserJars {
  private UserJars() {}

  /** What runs with them in its thread's context class loader. */
  interface Action<T, E extends Exception> {
    T run() throws E;
  }

  static <T, E extends Exception> T with(List<Path> jars, Action<T, E> action) throws E {
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    thread.setContextClassLoader(
        new URLClassLoader(jars.stream().map(UserJars::urlOf).toArray(URL[]::new), own));
    try {
      return action.run();
    } finally {
      thread.setContextClassLoader(own);
    }
  }

  private static URL urlOf(Path jar) {
    try {
      return jar.toRealPath().toUri().toURL();
    } catch (IOException e) {
      throw Messages.cannot("read", jar, e);
    }
  }
}
