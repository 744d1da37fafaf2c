package main

import (
	"bytes"
	"encoding/json"

	"github.com/exelink/exelink/internal/parallel"
)

// printListing is printJSON for a listing, whose entries it encodes side by side:
// for a large module, encoding them takes a quarter of the time.
func (s *session) printListing(listing *listingJSON, entries int, entry func(ordinal int) entryJSON) error {
	const batchSize, opening = 64, `"entries":[`
	batches := make([][]byte, (entries+batchSize-1)/batchSize)
	err := parallel.Each(len(batches), func(b int) (err error) {
		batch := make([]entryJSON, min(batchSize, entries-b*batchSize))
		for i := range batch {
			batch[i] = entry(b*batchSize + i)
		}
		batches[b], err = encodeJSON(batch)
		return err
	})
	if err != nil {
		return err
	}
	listing.Schema, listing.Entries = schema, []entryJSON{}
	rest, err := encodeJSON(listing)
	if err != nil {
		return err
	}
	// No string can hold the opening, since its quotes would be escaped.
	split := bytes.Index(rest, []byte(opening)) + len(opening)
	pieces := [][]byte{rest[:split]}
	for i, batch := range batches {
		if batch[0] = ','; i == 0 {
			batch = batch[1:]
		}
		pieces = append(pieces, bytes.TrimSuffix(batch, []byte("]\n")))
	}
	if pieces = append(pieces, rest[split:]); len(batches) <= 1 {
		return s.print(bytes.Join(pieces, nil))
	}
	for i := 0; i < len(pieces) && err == nil; i++ {
		err = s.print(pieces[i])
	}
	return err
}

func encodeJSON(v any) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return line.Bytes(), err
}
