package html

import (
	"bytes"
	"encoding/base64"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/segmentio/encoding/json"
)

// packer is the memory for making an element. A compressor's tables are larger than most of what it is given.
type packer struct {
	text       []byte
	compressor *gzip.Writer
	packed     bytes.Buffer
}

var sparePackers = sync.Pool{New: func() any { return &packer{compressor: gzip.NewWriter(nil)} }}

// appendJSON does not escape HTML, so its text must not go into a page unpacked.
func appendJSON[Data any](dst []byte, data Data) []byte {
	dst, err := json.Append(dst, data, json.SortMapKeys|json.TrustRawMessage)
	if err != nil {
		panic(err) // a page's data holds only strings and finite numbers
	}
	return dst
}

// appendPacked appends data as an element of compressed JSON, which packed.js reads when it is needed.
func appendPacked[Data any](dst []byte, id string, data Data) []byte {
	p := sparePackers.Get().(*packer)
	defer sparePackers.Put(p)
	p.text = appendJSON(p.text[:0], data)
	p.packed.Reset()
	p.compressor.Reset(&p.packed)
	_, _ = p.compressor.Write(p.text) // a buffer takes everything
	_ = p.compressor.Close()

	dst = append(dst, `<script type="application/gzip" id="`+id+`">`...)
	dst = base64.StdEncoding.AppendEncode(dst, p.packed.Bytes())
	return append(dst, "</script>\n"...)
}

// packWithin packs the fullest version of some data that fits a number of bytes. Each version that it asks for may
// hold half as many items as the last, and the one with none is taken whatever its size.
func packWithin[Data any](room int, id string, items int, version func(items int) Data) []byte {
	for ; ; items /= 2 {
		element := appendPacked(nil, id, version(items))
		if len(element) <= room || items == 0 {
			return element
		}
	}
}
