"""The words that JavaScript keeps for itself, and the globals that its hosts provide."""

_RESERVED = """
await break case catch class const continue debugger default delete do else enum export extends false finally for
function if implements import in instanceof interface let new null package private protected public return static super
switch this throw true try typeof var void while with yield arguments eval
"""
_ECMASCRIPT = """
AggregateError arguments Array ArrayBuffer AsyncDisposableStack Atomics BigInt BigInt64Array BigUint64Array Boolean
DataView Date decodeURI decodeURIComponent DisposableStack encodeURI encodeURIComponent Error escape eval EvalError
FinalizationRegistry Float16Array Float32Array Float64Array Function globalThis Infinity Int16Array Int32Array Int8Array
Intl isFinite isNaN Iterator JSON Map Math NaN Number Object parseFloat parseInt Promise Proxy RangeError ReferenceError
Reflect RegExp Set SharedArrayBuffer String SuppressedError Symbol SyntaxError TypeError Uint16Array Uint32Array
Uint8Array Uint8ClampedArray undefined unescape URIError WeakMap WeakRef WeakSet
"""
# The types of TypeScript's own library. Each class above also has one for itself, as in `DateConstructor`.
_TYPES = """
ArrayBufferLike ArrayBufferTypes ArrayBufferView ArrayIterator ArrayLike AsyncDisposable AsyncGenerator
AsyncGeneratorFunction AsyncGeneratorFunctionConstructor AsyncIterable AsyncIterableIterator AsyncIterator
AsyncIteratorObject Awaited BigIntToLocaleStringOptions BuiltinIteratorReturn CallableFunction Capitalize
ClassAccessorDecoratorContext ClassAccessorDecoratorResult ClassAccessorDecoratorTarget ClassDecorator
ClassDecoratorContext ClassFieldDecoratorContext ClassGetterDecoratorContext ClassMemberDecoratorContext
ClassMethodDecoratorContext ClassSetterDecoratorContext ConcatArray ConstructorParameters DecoratorContext
DecoratorMetadata DecoratorMetadataObject Disposable ErrorOptions Exclude Extract FlatArray Generator GeneratorFunction
GeneratorFunctionConstructor IArguments ImportAssertions ImportAttributes ImportCallOptions ImportMeta InstanceType
Iterable IterableIterator IteratorObject IteratorObjectConstructor IteratorResult IteratorReturnResult
IteratorYieldResult Lowercase MapIterator MethodDecorator NewableFunction NoInfer NonNullable Omit OmitThisParameter
ParameterDecorator Parameters Partial Pick PromiseConstructorLike PromiseFulfilledResult PromiseLike
PromiseRejectedResult PromiseSettledResult PromiseWithResolvers PropertyDecorator PropertyDescriptor
PropertyDescriptorMap PropertyKey ProxyHandler Readonly ReadonlyArray ReadonlyMap ReadonlySet ReadonlySetLike Record
RegExpExecArray RegExpIndicesArray RegExpMatchArray RegExpStringIterator Required ReturnType SetIterator StringIterator
TemplateStringsArray ThisParameterType ThisType TypedPropertyDescriptor Uncapitalize Uppercase WeakKey WeakKeyTypes
"""
_NODE = """
__dirname __filename AbortController AbortSignal atob Blob BroadcastChannel btoa Buffer BufferEncoding
ByteLengthQueuingStrategy clearImmediate clearInterval clearTimeout CompressionStream console CountQueuingStrategy
crypto Crypto CryptoKey CustomEvent DecompressionStream DOMException Event EventTarget exports fetch File FormData
global Headers MessageChannel MessageEvent MessagePort module navigator NodeJS Performance performance PerformanceEntry
PerformanceMark PerformanceMeasure PerformanceObserver PerformanceObserverEntryList PerformanceResourceTiming process
queueMicrotask ReadableByteStreamController ReadableStream ReadableStreamBYOBReader ReadableStreamBYOBRequest
ReadableStreamDefaultController ReadableStreamDefaultReader Request require Response setImmediate setInterval setTimeout
structuredClone SubtleCrypto TextDecoder TextDecoderStream TextEncoder TextEncoderStream TransformStream
TransformStreamDefaultController URL URLSearchParams WebAssembly WebSocket WritableStream
WritableStreamDefaultController WritableStreamDefaultWriter
"""
# Without words such as `name`, `open` and `event`, which are far more often a mistake than the window's.
_BROWSER = """
addEventListener alert Audio BodyInit BufferSource caches cancelAnimationFrame cancelIdleCallback
CanvasRenderingContext2D ClipboardEvent CloseEvent Comment confirm createImageBitmap CSS CSSStyleDeclaration
CSSStyleSheet customElements DataTransfer dispatchEvent document Document DocumentFragment DOMParser DOMRect DragEvent
Element ErrorEvent EventListener EventSource FileList FileReader FocusEvent getComputedStyle getSelection HeadersInit
history History HTMLAnchorElement HTMLButtonElement HTMLCanvasElement HTMLCollection HTMLDivElement HTMLElement
HTMLFormElement HTMLIFrameElement HTMLImageElement HTMLInputElement HTMLSelectElement HTMLSpanElement
HTMLTextAreaElement HTMLVideoElement Image ImageData importScripts indexedDB InputEvent IntersectionObserver
KeyboardEvent localStorage Location location matchMedia MouseEvent MutationObserver Navigator Node NodeList NodeListOf
Notification OffscreenCanvas PointerEvent postMessage ProgressEvent prompt Range removeEventListener reportError
requestAnimationFrame requestIdleCallback RequestInfo RequestInit ResizeObserver ResponseInit screen Selection self
sessionStorage ShadowRoot SharedWorker Storage StorageEvent SubmitEvent SVGElement Text TouchEvent UIEvent WheelEvent
window Window Worker XMLHttpRequest XMLSerializer
"""

_CONSTRUCTORS = [f"{name}Constructor" for name in _ECMASCRIPT.split() if name[0].isupper()]
BUILTINS = frozenset((_ECMASCRIPT + _TYPES + _NODE + _BROWSER).split() + _CONSTRUCTORS)


def is_name(text: str, as_member: bool) -> bool:
    return text.replace("$", "_").isidentifier() and (as_member or text not in _RESERVED.split())
