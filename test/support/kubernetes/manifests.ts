// The shortest manifests that the API server takes. A workload's pods have the label app=NAME and one container, `app`.

const object = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name }, ...rest });

export const container = (name, fields = {}) => ({ name, image: "registry.example.com/shop/app:1", ...fields });

/** `app` is merged into the container, `pod` into the pod's spec, and the rest into the workload's spec. */
function workload(apiVersion, kind, name, { app = {}, pod = {}, ...spec } = {}) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [container("app", app)], ...pod } };
  const selector = kind === "Job" ? undefined : { matchLabels: labels };
  return object(apiVersion, kind, name, { spec: { selector, template, ...spec } });
}

export const deployment = (name, options?) => workload("apps/v1", "Deployment", name, options);
export const statefulSet = (name, options?) => workload("apps/v1", "StatefulSet", name, options);
export const daemonSet = (name, options?) => workload("apps/v1", "DaemonSet", name, options);
export const job = (name, { pod = {}, ...options } = {}) =>
  workload("batch/v1", "Job", name, { pod: { restartPolicy: "Never", ...pod }, ...options });

export const service = (name, port = {}, spec = {}) =>
  object("v1", "Service", name, { spec: { selector: { app: name }, ports: [{ port: 80, ...port }], ...spec } });
export const quota = (name, hard) => object("v1", "ResourceQuota", name, { spec: { hard } });
export const limitRange = (name, limits) =>
  object("v1", "LimitRange", name, { spec: { limits: [{ type: "Container", ...limits }] } });
export const networkPolicy = (name, spec) => object("networking.k8s.io/v1", "NetworkPolicy", name, { spec });
export const storageClass = (name, fields) => object("storage.k8s.io/v1", "StorageClass", name, fields);

export const claim = (name, storageClassName, { size = "1Gi", ...spec } = {}) =>
  object("v1", "PersistentVolumeClaim", name, {
    spec: { storageClassName, accessModes: ["ReadWriteOnce"], resources: { requests: { storage: size } }, ...spec },
  });
export const volume = (name, storageClassName, { size = "1Gi", ...spec } = {}) =>
  object("v1", "PersistentVolume", name, {
    spec: {
      storageClassName,
      accessModes: ["ReadWriteOnce"],
      capacity: { storage: size },
      hostPath: { path: "/data" },
      ...spec,
    },
  });
export const mounting = (claimName) => ({ volumes: [{ name: "data", persistentVolumeClaim: { claimName } }] });

/** A container that serves HTTP on 8080, and is probed there. */
export const WEB = { ports: [{ containerPort: 8080 }], readinessProbe: { httpGet: { port: 8080, path: "/ready" } } };
export const variables = (pairs) => ({ env: Object.entries(pairs).map(([name, value]) => ({ name, value })) });
