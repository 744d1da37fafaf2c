package main

import (
	"bytes"
	"io"
	"reflect"
	"testing"
)

// fill gives every field a value, so that one the writer forgets is noticed.
func fill(v reflect.Value, text string, depth int) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), text, depth)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), depth, depth))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			fill(v.Index(i), text, max(depth-1, 0))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), text, depth)
		}
	case reflect.String:
		v.SetString(text)
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(7 + depth).Convert(v.Type()))
	}
}

func TestListingFollowsItsTags(t *testing.T) {
	const count = 130 // several batches
	listing := listingJSON{outcome: outcome{File: `"entries":[`}, Sources: []sourceJSON{{"a", 1}}}
	for i := range count {
		e := entryJSON{Resources: []resourceJSON{}}
		if text := []string{"", "plain<>", "\"\\\n\u2028é\xff"}[i%3]; text != "" {
			fill(reflect.ValueOf(&e).Elem(), text, 3)
			e.Stats = statsJSON{{Name: "sgprs", Value: 9}}
		}
		listing.Entries = append(listing.Entries, e)
	}
	for _, n := range []int{0, 1, count} {
		var got, want bytes.Buffer
		tagged := listing
		tagged.Entries = listing.Entries[:n]
		if err := newSession(t.Context(), nil, &want, io.Discard).printJSON(&tagged); err != nil {
			t.Fatal(err)
		}
		if err := newSession(t.Context(), nil, &got, io.Discard).printListing(&tagged, n, func(i int) entryJSON { return listing.Entries[i] }); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Errorf("%d entries are written as\n%.2000s\nand not as\n%.2000s", n, got.Bytes(), want.Bytes())
		}
	}
}
