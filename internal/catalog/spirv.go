package catalog

var spirvRows []Row

var spirvLinker = &opaqueLinker
