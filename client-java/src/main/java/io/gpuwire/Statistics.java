package io.gpuwire;

/**
 * A session's counts so far.
 *
 * @param calls calls sent to the server
 * @param waits those of them that waited for their reply
 * @param shapes shapes known to succeed
 * @param threads threads that have made a call, less those that the garbage collector has found to
 *     have ended
 */
public record Statistics(long calls, long waits, long shapes, long threads) {}
