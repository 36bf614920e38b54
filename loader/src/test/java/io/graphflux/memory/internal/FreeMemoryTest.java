package io.graphflux.memory.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FreeMemoryTest {
  @TempDir Path root;

  private void write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text + "\n");
  }

  @BeforeEach
  void machine() throws IOException {
    write("proc/meminfo", "MemTotal:  900 kB\nMemFree:  1 kB\nMemAvailable:   100 kB");
  }

  @Test
  void inVersionTwoThePageCacheIsFreeAndSharedMemoryIsNot() throws IOException {
    write("proc/self/cgroup", "0::/");
    write("sys/fs/cgroup/memory.max", "10000");
    write("sys/fs/cgroup/memory.current", "9000");
    write(
        "sys/fs/cgroup/memory.stat", "file 5000\nshmem 2000\ninactive_file 2500\nactive_file 500");
    assertThat(FreeMemory.bytes(root)).isEqualTo(4000);

    write("sys/fs/cgroup/memory.current", "14000");
    assertThat(FreeMemory.bytes(root)).isZero();

    write("sys/fs/cgroup/memory.max", "max");
    assertThat(FreeMemory.bytes(root)).isEqualTo(100 << 10);
  }

  @Test
  void aParentsLimitHoldsToo() throws IOException {
    write("proc/self/cgroup", "0::/pods/one");
    write("sys/fs/cgroup/pods/one/memory.max", "8000");
    write("sys/fs/cgroup/pods/one/memory.current", "1000");
    assertThat(FreeMemory.bytes(root)).isEqualTo(7000);

    write("sys/fs/cgroup/pods/memory.max", "20000");
    write("sys/fs/cgroup/pods/memory.current", "18000");
    assertThat(FreeMemory.bytes(root)).isEqualTo(2000);
  }

  @Test
  void inVersionOneAContainerSeesItsGroupAsTheMount() throws IOException {
    write("proc/self/cgroup", "5:cpu,cpuacct:/docker/ab\n4:memory:/docker/ab\n0::/");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "10000");
    write("sys/fs/cgroup/memory/memory.usage_in_bytes", "9000");
    write(
        "sys/fs/cgroup/memory/memory.stat",
        "inactive_file 1\ntotal_inactive_file 700\ntotal_active_file 300");
    assertThat(FreeMemory.bytes(root)).isEqualTo(2000);

    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
    assertThat(FreeMemory.bytes(root)).isEqualTo(100 << 10);
  }
}
