package io.gpuwire.internal;

/** What a rule may name. Fields are given by their index in the operation. */
public interface RuleInputs {
  long number(int field);

  /** Zero if the handle is not live. */
  long trait(int field, int trait);
}
