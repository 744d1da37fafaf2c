package dwarf

import (
	"cmp"
	"slices"
	"strings"

	"github.com/exelink/exelink/internal/wire"
)

// remap returns the new name of a file or directory within dir. Compilers split
// paths where they please, so a prefix may reach from dir into name: then the
// result is the whole path, and whole is true.
func (e *editor) remap(dir, name string) (remapped string, whole bool) {
	// Copies, because the caller's function may keep what it is given.
	apply := func(path string) string { return e.RemapPath(strings.Clone(path)) }
	if name == "" {
		return "", false
	}
	remapped = apply(name)
	if full := joinPath(dir, name); remapped == name && full != name && apply(dir) == dir && apply(full) != full {
		remapped, whole = apply(full), true
	}
	// An empty name would end a list of them.
	remapped = cmp.Or(remapped, ".")
	e.changed = e.changed || remapped != name
	return remapped, whole
}

func joinPath(dir, name string) string {
	absolute := strings.HasPrefix(name, "/") || strings.HasPrefix(name, `\`) || len(name) > 1 && name[1] == ':'
	switch {
	case absolute || dir == "":
		return name
	case strings.HasSuffix(dir, "/") || strings.HasSuffix(dir, `\`):
		return dir + name
	case strings.Contains(dir, `\`):
		return dir + `\` + name
	}
	return dir + "/" + name
}

func (u *unit) remapRootPaths(root *abbreviation, fields []rootField) {
	if u.edit.RemapPath == nil {
		return
	}
	if i := slices.IndexFunc(fields, func(f rootField) bool { return f.attribute == atCompDir }); i >= 0 {
		u.compDir, _ = u.rootString(fields[i].field)
	}
	reshaped := map[attribute][]spec{}
	for _, f := range fields {
		dir := u.compDir
		switch f.attribute {
		case atCompDir:
			dir = ""
		case atName, atDwoName, atGNUDwoName, atLLVMSysroot:
		default:
			continue
		}
		old, namedAt := u.rootString(f.field)
		switch remapped, _ := u.edit.remap(dir, old); {
		case remapped == old:
		case f.form != formString:
			u.edit.replaced[namedAt] = remapped
		default:
			reshaped[f.attribute] = u.moveOutOfEntry(f, remapped)
		}
	}
	if len(reshaped) > 0 {
		u.reshapeRoot(root, reshaped)
	}
}

// moveOutOfEntry replaces a string inside an entry, where an assembler puts it,
// by an offset into .debug_str, since the entry must keep its size.
func (u *unit) moveOutOfEntry(f rootField, text string) []spec {
	old, size := u.out[u.holder][f.at:f.end], offsetSize(u.wide)
	if uint64(len(old)) < size {
		u.r.Fail(unsupportedf(u.holder, "a path too short to be replaced"))
		return nil
	}
	clear(old)
	u.point(u.r, u.holder, f.at, debugStr, 0)
	u.edit.replaced[position{u.holder, f.at}] = text
	specs := []spec{{attribute: f.attribute, form: formStrp}}
	if rest := old[size:]; len(rest) > 0 {
		copy(rest, strings.Repeat(" ", len(rest)-1))
		specs = append(specs, padding(formString))
	}
	return specs
}

// rootString returns a string, and the place that holds its offset.
func (u *unit) rootString(f field) (string, position) {
	if table, ok := f.form.stringTable(); ok {
		return u.stringAt(u.r, table, f.value), position{u.holder, f.at}
	}
	if f.form == formString {
		return u.stringAt(u.r, u.holder, f.at), position{}
	}
	if f.form.isStringIndex() {
		if at, ok := u.slot(u.r, debugStrOffsets, f.value, offsetSize(u.wide)); ok {
			return u.stringAt(u.r, debugStr, u.reader(debugStrOffsets, at).Word(u.wide)), position{debugStrOffsets, at}
		}
	}
	return "", position{}
}

func (o *object) editLineHeader(r *wire.Reader, h *lineHeader, compDir string) {
	for i := h.files.column(lnctLLVMSource); i >= 0 && o.edit.Sources; i = h.files.column(lnctLLVMSource) {
		o.edit.changed = true
		h.files.columns = slices.Delete(h.files.columns, i, i+1)
		for n, row := range h.files.rows {
			h.files.rows[n] = slices.Delete(row, i, i+1)
		}
	}
	if o.edit.RemapPath == nil {
		return
	}
	// The old directories by index. The first is the working directory, which
	// tables before DWARF 5 leave out.
	var dirs []string
	if h.version < 5 {
		dirs = append(dirs, compDir)
	}
	for _, row := range h.directories.rows {
		var parent string
		if len(dirs) > 0 {
			parent = dirs[0]
		}
		old, _ := o.remapRow(r, &h.directories, row, parent)
		dirs = append(dirs, joinPath(parent, old))
	}
	index := h.files.column(lnctDirectoryIndex)
	for _, row := range h.files.rows {
		var dir string
		if index >= 0 && row[index].value < uint64(len(dirs)) {
			dir = dirs[row[index].value]
		}
		if _, whole := o.remapRow(r, &h.files, row, dir); whole {
			row[index].raw = zeroOf(h.files.columns[index].form, row[index].raw)
		}
	}
}

func (t *pathTable) column(content uint64) int {
	return slices.IndexFunc(t.columns, func(c column) bool { return c.content == content })
}

// remapRow returns the row's old path, and whether the new one no longer counts
// from dir.
func (o *object) remapRow(r *wire.Reader, t *pathTable, row []cell, dir string) (old string, whole bool) {
	i := t.column(lnctPath)
	if r.Fail(o.budget.Spend(debugLine.String(), uint64(len(dir)))); i < 0 || r.Err() != nil {
		return "", false
	}
	table, isOffset := t.columns[i].form.stringTable()
	if isOffset {
		old = o.stringAt(r, table, row[i].value)
	} else if t.columns[i].form == formString {
		old = wire.View(row[i].raw[:len(row[i].raw)-1])
	}
	remapped, whole := o.edit.remap(dir, old)
	switch {
	case remapped == old:
	case isOffset:
		row[i].newPath = remapped
	default:
		row[i].raw = append([]byte(remapped), 0)
	}
	return old, whole
}

// zeroOf encodes 0 in the form that like has.
func zeroOf(f form, like []byte) []byte {
	if f == formUdata {
		return []byte{0}
	}
	return make([]byte, len(like))
}
