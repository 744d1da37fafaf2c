package catalog

var aclRows []Row

var bifLinker = &opaqueLinker
