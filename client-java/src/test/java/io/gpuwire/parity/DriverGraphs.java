package io.gpuwire.parity;

/** The driver's graphs and stream capture. */
final class DriverGraphs implements Family {}
