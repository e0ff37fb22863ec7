/* Preloaded, it gives every port the settings of Linux's FTDI driver, and says what is made of them. */
#include <linux/serial.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int ioctl(int file, unsigned long request, ...) {
  va_list rest;
  va_start(rest, request);
  void *argument = va_arg(rest, void *);
  va_end(rest);

  struct serial_struct settings;
  memset(&settings, 0x5a, sizeof settings);
  settings.flags = ASYNC_SKIP_TEST;
  if (request == TIOCGSERIAL) {
    memcpy(argument, &settings, sizeof settings);
  } else if (request == TIOCSSERIAL) {
    settings.flags |= ASYNC_LOW_LATENCY;
    fputs(memcmp(argument, &settings, sizeof settings) ? "other settings\n" : "low latency\n", stderr);
  } else {
    return syscall(SYS_ioctl, file, request, argument);
  }
  return 0;
}
