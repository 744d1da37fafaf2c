package main

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/exelink/exelink/internal/parallel"
)

// printListing is printJSON for a listing. It writes the entries side by side and
// without reflection, which took a quarter of the time for a large module. The
// tags in list_json.go still define the result, and a test holds the two together.
func (s *session) printListing(listing *listingJSON, entries int, entry func(ordinal int) entryJSON) error {
	const batchSize, usualEntry, opening = 64, 1024, `"entries":[`
	batches := make([]jsonWriter, (entries+batchSize-1)/batchSize)
	err := parallel.Each(len(batches), func(b int) error {
		first, end := b*batchSize, min((b+1)*batchSize, entries)
		w := jsonWriter{out: make([]byte, 0, (end-first)*usualEntry)}
		for ordinal := first; ordinal < end; ordinal++ {
			if ordinal > 0 {
				w.out = append(w.out, ',')
			}
			e := entry(ordinal)
			w.entry(&e)
		}
		batches[b] = w
		return w.err
	})
	listing.Schema, listing.Entries = schema, []entryJSON{}
	rest := jsonWriter{err: err}
	if rest.value(listing); rest.err != nil {
		return rest.err
	}
	// No string can hold the opening, since its quotes would be escaped.
	split := bytes.Index(rest.out, []byte(opening)) + len(opening)
	pieces := [][]byte{rest.out[:split]}
	for _, batch := range batches {
		pieces = append(pieces, batch.out)
	}
	if pieces = append(pieces, append(rest.out[split:], '\n')); len(batches) <= 1 {
		return s.print(bytes.Join(pieces, nil))
	}
	for i := 0; i < len(pieces) && err == nil; i++ {
		err = s.print(pieces[i])
	}
	return err
}

func (w *jsonWriter) entry(e *entryJSON) {
	w.out = strconv.AppendInt(append(w.out, `{"ordinal":`...), int64(e.Ordinal), 10)
	w.key("name").quote(e.Name)
	w.text("demangled", e.Demangled)
	w.text("stage", string(e.Stage))
	w.text("target", e.Target)
	if e.Workgroup != nil {
		writeList(w, "workgroup", e.Workgroup[:], (*jsonWriter).digits)
	}
	w.number("subgroup", e.Subgroup)
	w.number("dynamic_shared", e.DynamicShared)
	w.number("fixed_shared", e.FixedShared)
	if writeList(w, "resources", e.Resources, (*jsonWriter).resource); len(e.Resources) == 0 {
		w.out = append(w.out, `,"resources":[]`...)
	}
	writeList(w, "unused_resources", e.Unused, (*jsonWriter).resource)
	writeRare(w, "spec_constants", e.SpecConstants)
	writeList(w, "inputs", e.Inputs, (*jsonWriter).field)
	writeList(w, "outputs", e.Outputs, (*jsonWriter).field)
	writeList(w, "shared", e.Shared, (*jsonWriter).field)
	writeRare(w, "locations", e.Locations)
	writeRare(w, "attributes", e.Attributes)
	writeRare(w, "extras", e.Extras)
	writeRare(w, "stats", e.Stats)
	w.out = append(w.out, '}')
}

func (w *jsonWriter) resource(r *resourceJSON) {
	w.out = append(w.out, '{')
	w.key("kind").quote(string(r.Kind))
	w.text("name", r.Name)
	w.text("type", r.Type)
	w.number("set", r.Set)
	w.number("binding", r.Binding)
	w.number("count", r.Count)
	w.number("offset", r.Offset)
	w.number("size", r.Size)
	w.text("access", string(r.Access))
	w.number("stages", nonZero(&r.Stages))
	w.flag("hidden", r.Hidden)
	w.flag("unused", r.Unused)
	writeList(w, "members", r.Members, (*jsonWriter).field)
	writeRare(w, "attributes", r.Attributes)
	w.out = append(w.out, '}')
}

func (w *jsonWriter) field(f *fieldJSON) {
	w.out = append(w.out, '{')
	w.text("name", f.Name)
	w.text("type", f.Type)
	w.number("offset", f.Offset)
	w.number("size", f.Size)
	writeList(w, "lengths", f.Lengths, (*jsonWriter).digits)
	w.number("stride", f.Stride)
	w.number("location", f.Location)
	w.text("built_in", f.BuiltIn)
	writeList(w, "members", f.Members, (*jsonWriter).field)
	w.out = append(w.out, '}')
}

// jsonWriter appends JSON. Whatever takes a key leaves out a value that is empty.
type jsonWriter struct {
	out []byte
	err error
}

func (w *jsonWriter) key(key string) *jsonWriter {
	if w.out[len(w.out)-1] != '{' {
		w.out = append(w.out, ',')
	}
	w.out = append(append(append(w.out, '"'), key...), '"', ':')
	return w
}

func (w *jsonWriter) value(v any) {
	buffer := bytes.NewBuffer(w.out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		w.err = err
	}
	w.out = bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

func (w *jsonWriter) quote(s string) {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			w.value(s)
			return
		}
	}
	w.out = append(append(append(w.out, '"'), s...), '"')
}

func (w *jsonWriter) digits(n *uint32) { w.out = strconv.AppendUint(w.out, uint64(*n), 10) }

func (w *jsonWriter) text(key, s string) {
	if s != "" {
		w.key(key).quote(s)
	}
}

func (w *jsonWriter) number(key string, n *uint32) {
	if n != nil {
		w.key(key).digits(n)
	}
}

func (w *jsonWriter) flag(key string, set bool) {
	if set {
		w.key(key)
		w.out = append(w.out, "true"...)
	}
}

func writeList[T any](w *jsonWriter, key string, items []T, write func(*jsonWriter, *T)) {
	if len(items) == 0 {
		return
	}
	w.key(key)
	separator := byte('[')
	for i := range items {
		w.out, separator = append(w.out, separator), ','
		write(w, &items[i])
	}
	w.out = append(w.out, ']')
}

// writeRare leaves a list that is seldom long to encoding/json.
func writeRare[List ~[]T, T any](w *jsonWriter, key string, items List) {
	if len(items) > 0 {
		w.key(key).value(items)
	}
}
