package elfedit

import (
	"bytes"

	"github.com/exelink/exelink/internal/wire"
)

// notePadding holds for AMD's notes even where their section is aligned to 8.
const notePadding = 4

// Note is an entry of a note section or segment.
type Note struct {
	Owner  string
	Type   uint32
	Data   []byte
	Offset int64 // of Data in the file
}

// Notes reads the notes in data, which starts at the given offset of its file.
func Notes(data []byte, offset int64) ([]Note, error) {
	r := wire.NewReader("note", data, offset)
	skipPadding := func() { r.Bytes(min(r.Len(), wire.Align(r.Pos(), notePadding)-r.Pos())) }
	var notes []Note
	for r.Len() > 0 {
		ownerSize, dataSize, kind := r.U32(), r.U32(), r.U32()
		owner := bytes.TrimRight(r.Bytes(uint64(ownerSize)), "\x00")
		skipPadding()
		note := Note{Owner: wire.View(owner), Type: kind, Offset: offset + int64(r.Pos())}
		note.Data = r.Bytes(uint64(dataSize))
		skipPadding()
		notes = append(notes, note)
	}
	return notes, r.Err()
}

// AppendNote appends a note with the given contents to a note section.
func AppendNote(section *wire.Rope, owner string, kind uint32, contents wire.Rope) {
	header := le.AppendUint32(nil, uint32(len(owner)+1))
	header = le.AppendUint32(le.AppendUint32(header, uint32(contents.Len())), kind)
	section.Add(append(append(header, owner...), 0))
	section.PadTo(wire.Align(section.Len(), notePadding))
	section.Append(contents)
	section.PadTo(wire.Align(section.Len(), notePadding))
}
