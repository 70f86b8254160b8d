package html

import (
	"bytes"
	"encoding/base64"
	"sync"

	"github.com/segmentio/encoding/json"

	"github.com/klauspost/compress/gzip"
)

// A compressor's tables are larger than most of what it is given.
var spareCompressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// appendPacked appends data as an element of compressed JSON, which packed.js reads when it is needed.
func appendPacked[Data any](dst []byte, id string, data Data) []byte {
	var packed bytes.Buffer
	compressor := spareCompressors.Get().(*gzip.Writer)
	defer spareCompressors.Put(compressor)
	compressor.Reset(&packed)
	encoder := json.NewEncoder(compressor)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(data); err != nil {
		panic(err) // a page's data holds only strings and finite numbers
	}
	_ = compressor.Close() // a buffer takes everything

	dst = append(dst, `<script type="application/gzip" id="`+id+`">`...)
	dst = base64.StdEncoding.AppendEncode(dst, packed.Bytes())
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
