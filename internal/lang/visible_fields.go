package lang

import (
	"reflect"
	"sync"
)

var visibleFields sync.Map // reflect.Type to []reflect.StructField

// VisibleFields is reflect.VisibleFields, worked out once for a type and not for each job. Do not change the result.
func VisibleFields(t reflect.Type) []reflect.StructField {
	fields, known := visibleFields.Load(t)
	if !known {
		fields, _ = visibleFields.LoadOrStore(t, reflect.VisibleFields(t))
	}
	return fields.([]reflect.StructField)
}
