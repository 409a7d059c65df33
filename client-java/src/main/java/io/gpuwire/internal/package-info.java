/**
 * The client's core, which follows docs/protocol.md. Its public classes serve the generated code
 * and the {@code jcuda} packages, and may change in any release.
 *
 * <p>A JCuda method fills an {@link Invocation}, which turns Java objects into a {@link Request}.
 * The thread's {@link Connection} decides whether it must wait, and sends it on the {@link
 * CallStream}; {@link Transfers} carries the bytes of large copies.
 */
package io.gpuwire.internal;
