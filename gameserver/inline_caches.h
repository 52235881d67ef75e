/* Inline caches for the C that mypyc generates. They change its speed, and nothing else.
 *
 * mypyc looks up by name, every time, whatever it has not compiled: a global, a module's attribute
 * or a field of a `frozen` value. CPython's interpreter remembers the result at each place in the
 * code. The macros at the end give each place in the generated C such a memory too.
 */

#if PY_VERSION_HEX < 0x030E0000 && !defined(Py_GIL_DISABLED) /* dicts have versions until 3.14 */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* No two dicts or classes have the same version, and each change gives them a new one. */
#define DICT_VERSION(dict) (((PyDictObject *)(dict))->ma_version_tag)
#define DICT_OF(module) (*(PyObject **)((char *)(module) + PyModule_Type.tp_dictoffset))

typedef struct {
    PyObject *name;
    PyObject *value; /* borrowed from the dict of this version */
    uint64_t dict_version;
    unsigned int class_version; /* of a class whose instances have the attribute at this offset */
    unsigned int offset;
} Cache;

static void fill(Cache *cache, Cache with) {
    PyObject *earlier = cache->name;
    Py_INCREF(with.name);
    *cache = with;
    Py_XDECREF(earlier);
}

static CPy_NOINLINE void learn_item(Cache *cache, PyObject *dict, PyObject *name) {
    PyObject *value = PyDict_GetItem(dict, name);
    if (value != NULL)
        fill(cache, (Cache){.name = name, .value = value, .dict_version = DICT_VERSION(dict)});
}

static CPy_NOINLINE void learn_attribute(Cache *cache, PyObject *object, PyObject *name) {
    PyTypeObject *type = Py_TYPE(object);
    PyObject *found = _PyType_Lookup(type, name);
    if (type == &PyModule_Type && found == NULL) {
        learn_item(cache, DICT_OF(object), name);
    } else if (found != NULL && Py_IS_TYPE(found, &PyMemberDescr_Type)
               && type->tp_getattro == PyObject_GenericGetAttr && type->tp_version_tag != 0
               && PyObject_TypeCheck(object, PyDescr_TYPE(found))) {
        PyMemberDef *slot = ((PyMemberDescrObject *)found)->d_member;
        if (slot->type == T_OBJECT_EX)
            fill(cache, (Cache){name, .class_version = type->tp_version_tag, .offset = slot->offset});
    }
}

static CPy_NOINLINE PyObject *get_item(Cache *cache, PyObject *dict, PyObject *key) {
    if (PyDict_CheckExact(dict)) {
        if (key == cache->name && DICT_VERSION(dict) == cache->dict_version)
            return Py_NewRef(cache->value);
        /* Only where the key is always the same name. An instance's dict has no sure version. */
        if ((key == cache->name || cache->name == NULL) && PyUnicode_CheckExact(key)
            && ((PyDictObject *)dict)->ma_values == NULL)
            learn_item(cache, dict, key);
    }
    return CPyDict_GetItem(dict, key);
}

static CPy_NOINLINE PyObject *get_attribute(Cache *cache, PyObject *object, PyObject *name) {
    PyTypeObject *type = Py_TYPE(object);
    if (name == cache->name) {
        if (cache->offset != 0 && type->tp_version_tag == cache->class_version) {
            PyObject *value = *(PyObject **)((char *)object + cache->offset);
            if (value != NULL)
                return Py_NewRef(value);
        } else if (type == &PyModule_Type && DICT_VERSION(DICT_OF(object)) == cache->dict_version) {
            return Py_NewRef(cache->value);
        }
    }
    if ((name == cache->name || cache->name == NULL) && PyUnicode_CheckExact(name))
        learn_attribute(cache, object, name);
    return PyObject_GetAttr(object, name);
}

static CPy_NOINLINE PyObject *call_method(Cache *cache, PyObject *name, PyObject *const *args,
                                          size_t count, PyObject *keywords) {
    if (!Py_IS_TYPE(args[0], &PyModule_Type))
        return PyObject_VectorcallMethod(name, args, count, keywords);
    PyObject *function = get_attribute(cache, args[0], name);
    if (function == NULL)
        return NULL;
    PyObject *result = PyObject_Vectorcall(function, args + 1, PyVectorcall_NARGS(count) - 1, keywords);
    Py_DECREF(function);
    return result;
}

/* Whether the class has this attribute just as its base has it. The cache remembers a yes. */
static int inherits(Cache *cache, PyTypeObject *type, PyTypeObject *base, const char *name) {
    if (cache->name == NULL && (cache->name = PyUnicode_InternFromString(name)) == NULL) {
        PyErr_Clear();
        return 0;
    }
    if (cache->class_version != 0 && type->tp_version_tag == cache->class_version)
        return 1;
    if (_PyType_Lookup(type, cache->name) != _PyType_Lookup(base, cache->name))
        return 0;
    cache->class_version = type->tp_version_tag;
    return 1;
}

/* A metaclass or a `__class__` seldom steps in, but `isinstance` takes long to rule that out. */
static CPy_NOINLINE int is_instance(Cache *caches, PyObject *object, PyObject *kind) {
    PyTypeObject *type = Py_TYPE(object);
    if ((PyObject *)type == kind)
        return 1;
    if (PyType_Check(kind) && type->tp_getattro == PyObject_GenericGetAttr
        && inherits(&caches[0], type, &PyBaseObject_Type, "__class__")
        && inherits(&caches[1], Py_TYPE(kind), &PyType_Type, "__instancecheck__"))
        return PyType_IsSubtype(type, (PyTypeObject *)kind);
    return PyObject_IsInstance(object, kind);
}

#define CACHED(count, function, ...) ({ static Cache caches[count]; function(caches, __VA_ARGS__); })
#undef CPyObject_GetAttr
#define CPyObject_GetAttr(...) CACHED(1, get_attribute, __VA_ARGS__)
#define CPyDict_GetItem(...) CACHED(1, get_item, __VA_ARGS__)
#define PyObject_VectorcallMethod(...) CACHED(1, call_method, __VA_ARGS__)
#define PyObject_IsInstance(...) CACHED(2, is_instance, __VA_ARGS__)
#endif

/* Nearly every statement has a path for its failure. These keep them out of the way of the rest. */
#define COLD(function) __typeof__(function) function __attribute__((cold))
COLD(CPy_AddTraceback);
COLD(CPy_AttributeError);
COLD(CPy_TypeError);
COLD(CPy_TypeErrorTraceback);

/* mypyc inlines its other ways to read a list's item, and a patch's inner loop uses this one. */
#define CPyList_GetItemInt64Borrow(list, index)                  \
    (likely((uint64_t)(index) < (uint64_t)PyList_GET_SIZE(list)) \
         ? PyList_GET_ITEM(list, index) : CPyList_GetItemInt64Borrow(list, index))
