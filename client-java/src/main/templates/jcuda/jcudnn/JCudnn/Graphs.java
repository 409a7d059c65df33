package jcuda.jcudnn;

import io.gpuwire.internal.HostWords;
import io.gpuwire.internal.Packs;
import io.gpuwire.internal.Refusal;
import io.gpuwire.internal.Result;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import jcuda.Pointer;
import jcuda.PointerAccess;

class Graphs {
  private static final int MAX_ATTRIBUTE_BYTES = 3 << 20;
  private static final int MAX_BY_VALUE_BYTES = 64;
  private static final String ELEMENTS = "arrayOfElements";

  /** Destroys a descriptor. Those that it is an attribute of go on working. */
  public static int cudnnBackendDestroyDescriptor(cudnnBackendDescriptor descriptor) {
    return API.report(
        Packs.forget(
            descriptor, backendDestroyDescriptor("cudnnBackendDestroyDescriptor", descriptor)));
  }

  /**
   * Sets an attribute. Numbers are in an array or a buffer, a boolean in a byte. Handles,
   * descriptors and pointers are in a table, as in {@code Pointer.to(x, w, Pointer.to(new float[]
   * {2}))}.
   */
  public static int cudnnBackendSetAttribute(
      cudnnBackendDescriptor descriptor,
      int attributeName,
      int attributeType,
      long elementCount,
      Pointer arrayOfElements) {
    String function = "cudnnBackendSetAttribute";
    return Packs.call(
        API,
        function,
        packs -> {
          long bytes = attributeBytes(attributeType, elementCount, arrayOfElements);
          if (bytes > MAX_ATTRIBUTE_BYTES) {
            return packs.refuse(ELEMENTS + " has more than 3 MiB");
          }
          boolean addresses = attributeType == cudnnBackendAttributeType.CUDNN_TYPE_VOID_PTR;
          Pointer[] pointers =
              HostWords.readPointers(
                  arrayOfElements, ELEMENTS, addresses ? (int) bytes / Long.BYTES : 0);
          long[] words =
              addresses
                  ? Arrays.stream(pointers).mapToLong(packs::deviceAddress).toArray()
                  : HostWords.read(arrayOfElements, ELEMENTS, (int) bytes);
          boolean handles =
              bytes != 0 && attributeType == cudnnBackendAttributeType.CUDNN_TYPE_HANDLE;
          boolean descriptors =
              bytes != 0
                  && attributeType == cudnnBackendAttributeType.CUDNN_TYPE_BACKEND_DESCRIPTOR;
          Result result =
              backendSetAttribute(
                  function,
                  descriptor,
                  attributeName,
                  attributeType,
                  elementCount,
                  handles
                      ? Arrays.stream(words)
                          .mapToObj(id -> HostWords.with(new cudnnHandle(), id))
                          .toArray(cudnnHandle[]::new)
                      : null,
                  descriptors ? asDescriptors(words) : null,
                  addresses && bytes != 0 ? words : null,
                  isReferenceType(attributeType) ? 0 : words.length,
                  words);
          if (result.succeeded()) {
            rememberForPack(descriptor, attributeName, words, pointers);
          }
          return result;
        });
  }

  /**
   * Gives an attribute, or with a null array only the number of its elements. Descriptors are
   * copied into those of a table, which must have been created.
   */
  public static int cudnnBackendGetAttribute(
      cudnnBackendDescriptor descriptor,
      int attributeName,
      int attributeType,
      long requestedElementCount,
      long[] elementCount,
      Pointer arrayOfElements) {
    String function = "cudnnBackendGetAttribute";
    return Packs.call(
        API,
        function,
        packs -> {
          boolean counts = HostWords.isNull(arrayOfElements);
          boolean descriptors =
              attributeType == cudnnBackendAttributeType.CUDNN_TYPE_BACKEND_DESCRIPTOR;
          long room = attributeBytes(attributeType, requestedElementCount, arrayOfElements);
          if (counts && elementCount == null) {
            return packs.refuse("elementCount and " + ELEMENTS + " are both null");
          }
          HostWords.requireRoom(arrayOfElements, ELEMENTS, room);
          long[] targets = HostWords.read(arrayOfElements, ELEMENTS, descriptors ? (int) room : 0);
          long[] found = elementCount != null ? elementCount : new long[1];
          Result result =
              isReferenceType(attributeType)
                      || attributeType == cudnnBackendAttributeType.CUDNN_TYPE_CHAR
                  ? backendFetchAttribute(
                      function,
                      descriptor,
                      attributeName,
                      attributeType,
                      requestedElementCount,
                      counts,
                      asDescriptors(targets),
                      found)
                  : backendGetAttribute(
                      function,
                      descriptor,
                      attributeName,
                      attributeType,
                      requestedElementCount,
                      counts,
                      found);
          Arrays.stream(targets).forEach(packs::markFilled);
          HostWords.write(arrayOfElements, ELEMENTS, result.returned(), descriptors ? 0 : room);
          return result;
        });
  }

  /**
   * Runs a plan on the memory of a variant pack. It reads the tensors that are passed by value now.
   */
  public static int cudnnBackendExecute(
      cudnnHandle handle,
      cudnnBackendDescriptor executionPlan,
      cudnnBackendDescriptor variantPack) {
    String function = "cudnnBackendExecute";
    return Packs.call(
        API,
        function,
        packs -> {
          Packs.Pack pack = Packs.find(variantPack);
          Result result =
              pack.pointers.stream().anyMatch(PointerAccess::isHost)
                  ? backendListByValue(function, executionPlan)
                  : Result.SUCCESS;
          if (!result.succeeded()) {
            return result;
          }
          List<Pointer> operands = new ArrayList<>(pack.labelled.values());
          long[] values = readValues(pack, HostWords.of(result.returned()), operands);
          Pointer operand = new Pointer();
          result = packs.makeCoherent(operands, operand);
          return result.succeeded()
              ? backendExecute(
                  function, handle, executionPlan, variantPack, operand, values.length, values)
              : result;
        });
  }

  /**
   * Adds the pack's other pointers to {@code operands}. {@code tensors} has an id and a size for
   * each that is passed by value. One whose pointer is not to the host is left for the worker to
   * refuse.
   */
  private static long[] readValues(Packs.Pack pack, long[] tensors, List<Pointer> operands)
      throws Refusal {
    List<Long> ids = pack.ids;
    List<Pointer> pointers = pack.pointers;
    LongStream.Builder values = LongStream.builder();
    for (int i = 0; i < Math.min(ids.size(), pointers.size()); i++) {
      long size = 0;
      for (int j = 0; j + 1 < tensors.length; j += 2) {
        size = tensors[j] == ids.get(i) ? Math.min(tensors[j + 1], MAX_BY_VALUE_BYTES) : size;
      }
      if (size > 0 && PointerAccess.isHost(pointers.get(i))) {
        Arrays.stream(HostWords.read(pointers.get(i), "tensor " + ids.get(i), (int) size))
            .forEach(values);
      } else {
        operands.add(pointers.get(i));
      }
    }
    return values.build().toArray();
  }

  private static void rememberForPack(
      cudnnBackendDescriptor descriptor, int name, long[] words, Pointer[] pointers) {
    if (name == cudnnBackendAttributeName.CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS) {
      Packs.toChange(descriptor).ids = Arrays.stream(words).boxed().toList();
    } else if (name == cudnnBackendAttributeName.CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS) {
      Packs.toChange(descriptor).pointers = List.of(pointers);
    } else if (pointers.length != 0) {
      Packs.toChange(descriptor).labelled.put(name, pointers[0]);
    }
  }

  /** Zero for a null array or an unknown type. A count that is far too large stays too large. */
  private static long attributeBytes(int type, long count, Pointer array) {
    int lastType = 30; // Of cuDNN 9.17.
    int element =
        switch (type) {
          case cudnnBackendAttributeType.CUDNN_TYPE_BOOLEAN,
              cudnnBackendAttributeType.CUDNN_TYPE_CHAR ->
              1;
          case cudnnBackendAttributeType.CUDNN_TYPE_INT64,
              cudnnBackendAttributeType.CUDNN_TYPE_DOUBLE ->
              8;
          case cudnnBackendAttributeType.CUDNN_TYPE_FRACTION -> 16;
          default -> isReferenceType(type) ? 8 : type >= 0 && type <= lastType ? 4 : 0;
        };
    return HostWords.isNull(array)
        ? 0
        : element * Math.min(Math.max(count, 0), MAX_ATTRIBUTE_BYTES + 1);
  }

  private static boolean isReferenceType(int type) {
    return type == cudnnBackendAttributeType.CUDNN_TYPE_HANDLE
        || type == cudnnBackendAttributeType.CUDNN_TYPE_BACKEND_DESCRIPTOR
        || type == cudnnBackendAttributeType.CUDNN_TYPE_VOID_PTR;
  }

  private static cudnnBackendDescriptor[] asDescriptors(long[] ids) {
    return Arrays.stream(ids)
        .mapToObj(id -> HostWords.with(new cudnnBackendDescriptor(), id))
        .toArray(cudnnBackendDescriptor[]::new);
  }
}
