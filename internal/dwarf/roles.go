package dwarf

// attribute is a DW_AT: what a value says.
type attribute uint16

const (
	atName           attribute = 0x03
	atStmtList       attribute = 0x10
	atLowPC          attribute = 0x11
	atHighPC         attribute = 0x12
	atCompDir        attribute = 0x1b
	atStartScope     attribute = 0x2c
	atMacroInfo      attribute = 0x43
	atRanges         attribute = 0x55
	atStrOffsetsBase attribute = 0x72
	atAddrBase       attribute = 0x73
	atRnglistsBase   attribute = 0x74
	atDwoName        attribute = 0x76
	atMacros         attribute = 0x79
	atCallReturnPC   attribute = 0x7d
	atLoclistsBase   attribute = 0x8c
	atGNUMacros      attribute = 0x2119
	atGNUDwoName     attribute = 0x2130
	atGNUAddrBase    attribute = 0x2133
	atLLVMSysroot    attribute = 0x3e02
	atHiUser         attribute = 0x3fff

	tagGNUCallSite = 0x4109
)

// mayBeLocationList reports whether the attribute has the class loclist.
func (a attribute) mayBeLocationList() bool {
	switch a {
	case 0x02, 0x19, 0x2a, 0x38, 0x40, 0x46, 0x48, 0x4a, 0x4d:
		// location, string_length, return_addr, data_member_location, frame_base,
		// segment, static_link, use_location, vtable_elem_location
		return true
	case 0x3e08, 0x3e0b, 0x3f08, 0x3f0b:
		// LLVM_active_lane and LLVM_lane_pc, under both of their numberings
		return true
	}
	return false
}

// mayBeExpression reports whether a block is one, as it was before DWARF 4.
func (a attribute) mayBeExpression() bool {
	switch a {
	case 0x0b, 0x0c, 0x0d, 0x22, 0x2e, 0x2f, 0x37, 0x4e, 0x4f, 0x50, 0x51:
		// byte_size, bit_offset, bit_size, lower_bound, bit_stride, upper_bound,
		// count, allocated, associated, data_location, byte_stride
		return true
	case 0x2111, 0x2112, 0x2113, 0x2114:
		// GNU_call_site_value, _data_value, _target, _target_clobbered
		return true
	}
	return a.mayBeLocationList()
}

// role says what must be done to a value.
type role uint8

const (
	roleNone role = iota
	roleString
	roleLineTable
	// The rest matter only if addresses move or inputs are joined.
	roleEntry // an offset into .debug_info
	roleLow
	roleHigh
	roleAddress
	roleReturnAddress
	roleExpression
	roleRanges
	roleLocations
	roleMacro
	roleMacinfo
	roleBase    // of one of the unit's tables
	roleUnknown // an offset into who knows what
)

func (e encoding) roleOf(tag uint64, a attribute, f form) role {
	switch {
	case f == formStrp || f == formLineStrp:
		return roleString
	case f == formRefAddr:
		return roleEntry
	case a == atHighPC:
		return roleHigh
	case f.isAddress() && (a == atCallReturnPC || a == atLowPC && tag == tagGNUCallSite):
		return roleReturnAddress
	case f.isAddress() && a == atLowPC:
		return roleLow
	case f.isAddress():
		return roleAddress
	case f == formExprloc || f.isBlock() && a.mayBeExpression():
		return roleExpression
	case f == formRnglistx:
		return roleRanges
	case f == formLoclistx:
		return roleLocations
	case f == formSecOffset:
		return a.offsetRole()
	case e.version < 4 && (f == formData4 || f == formData8) && a.offsetRole() != roleUnknown:
		return a.offsetRole()
	}
	return roleNone
}

func (a attribute) offsetRole() role {
	switch a {
	case atStmtList:
		return roleLineTable
	case atRanges, atStartScope:
		return roleRanges
	case atMacros, atGNUMacros:
		return roleMacro
	case atMacroInfo:
		return roleMacinfo
	case atStrOffsetsBase, atAddrBase, atGNUAddrBase, atRnglistsBase, atLoclistsBase:
		return roleBase
	}
	if a.mayBeLocationList() {
		return roleLocations
	}
	return roleUnknown
}
