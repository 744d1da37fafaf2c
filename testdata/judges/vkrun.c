// vkrun dispatches one compute entry point of a SPIR-V module on a Vulkan device.
//
//   vkrun MODULE ENTRY [OPTION VALUE]...
//
//   --groups X,Y,Z              workgroups to dispatch; 1,1,1 by default
//   --storage SET,BINDING,FILE  a buffer, filled from FILE and written back to it
//   --uniform SET,BINDING,FILE  the same for a uniform buffer
//   --zeroed SET,BINDING,BYTES  a storage buffer of zeros
//   --push WORD                 the next 32-bit push constant
//   --spec ID,BYTES,VALUE       a specialization value
//   --print WORDS               print the start of the first buffer
//
// It names the device on stderr, and exits with 2 on any failure.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

enum { MAX_BUFFERS = 32, MAX_SETS = 4, MAX_SPECS = 32, MAX_PUSH_WORDS = 32, MAX_CHOICES = 32 };

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call) require((call) == VK_SUCCESS, #call)

typedef struct {
  uint32_t set, binding;
  VkDescriptorType type;
  const char *path; // NULL for zeros
  size_t size;
  VkBuffer handle;
  void *mapped;
} Buffer;

typedef struct {
  const char *module, *entry;
  uint32_t groups[3], push[MAX_PUSH_WORDS];
  uint32_t buffer_count, set_count, spec_count, push_count, print_count;
  Buffer buffers[MAX_BUFFERS];
  VkSpecializationMapEntry specs[MAX_SPECS];
  uint64_t spec_values[MAX_SPECS];
} Job;

typedef struct {
  VkPhysicalDevice physical;
  VkDevice handle;
  uint32_t family;
} Device;

static void require(int ok, const char *what) {
  if (!ok) {
    fprintf(stderr, "vkrun: failed: %s\n", what);
    exit(2);
  }
}

static void *read_file(const char *path, size_t *size) {
  FILE *f = fopen(path, "rb");
  require(f && fseek(f, 0, SEEK_END) == 0, path);
  *size = (size_t)ftell(f);
  rewind(f);
  void *data = malloc(*size + 1);
  require(data && fread(data, 1, *size, f) == *size, path);
  fclose(f);
  return data;
}

// number reads the next item of a list with commas.
static uint64_t number(char **text) {
  char *start = *text;
  uint64_t value = strtoull(start, text, 0);
  require(*text != start, "a number is missing");
  *text += **text == ',';
  return value;
}

static void add_buffer(Job *job, const char *option, char *value) {
  require(job->buffer_count < MAX_BUFFERS, "too many buffers");
  Buffer *b = &job->buffers[job->buffer_count++];
  b->type = strcmp(option, "--uniform") ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
  b->set = (uint32_t)number(&value);
  b->binding = (uint32_t)number(&value);
  require(b->set < MAX_SETS, "the set number is too high");
  if (b->set >= job->set_count)
    job->set_count = b->set + 1;
  if (strcmp(option, "--zeroed"))
    b->path = value;
  else
    b->size = number(&value);
}

static void parse_arguments(Job *job, int argc, char **argv) {
  require(argc >= 3 && argc % 2 == 1, "usage: vkrun MODULE ENTRY [OPTION VALUE]...");
  *job = (Job){.module = argv[1], .entry = argv[2], .groups = {1, 1, 1}, .set_count = 1};
  for (int i = 3; i < argc; i += 2) {
    char *option = argv[i], *value = argv[i + 1];
    if (!strcmp(option, "--groups")) {
      for (int axis = 0; axis < 3; axis++)
        job->groups[axis] = (uint32_t)number(&value);
    } else if (!strcmp(option, "--push")) {
      require(job->push_count < MAX_PUSH_WORDS, "too many push constants");
      job->push[job->push_count++] = (uint32_t)number(&value);
    } else if (!strcmp(option, "--spec")) {
      require(job->spec_count < MAX_SPECS, "too many specialization values");
      uint32_t n = job->spec_count++;
      job->specs[n].constantID = (uint32_t)number(&value);
      job->specs[n].size = number(&value);
      job->specs[n].offset = n * sizeof(uint64_t);
      job->spec_values[n] = number(&value);
    } else if (!strcmp(option, "--print")) {
      job->print_count = (uint32_t)number(&value);
    } else {
      require(!strcmp(option, "--storage") || !strcmp(option, "--uniform") || !strcmp(option, "--zeroed"), option);
      add_buffer(job, option, value);
    }
  }
}

// choose_device takes a GPU if there is one, a discrete one first, and else the first device.
static VkPhysicalDevice choose_device(void) {
  VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
  VkInstance instance;
  CHECK(vkCreateInstance(&(VkInstanceCreateInfo){TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application}, NULL,
                         &instance));
  VkPhysicalDevice all[MAX_CHOICES];
  uint32_t count = MAX_CHOICES, chosen = 0;
  require(vkEnumeratePhysicalDevices(instance, &count, all) >= 0 && count > 0, "there is no Vulkan device");
  VkPhysicalDeviceProperties properties;
  for (uint32_t i = 0, best = 0; i < count; i++) {
    vkGetPhysicalDeviceProperties(all[i], &properties);
    uint32_t rank = (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) +
                    (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
    if (rank > best)
      chosen = i, best = rank;
  }
  vkGetPhysicalDeviceProperties(all[chosen], &properties);
  fprintf(stderr, "device: %s\n", properties.deviceName);
  require(properties.apiVersion >= VK_API_VERSION_1_3, "the device lacks Vulkan 1.3");
  return all[chosen];
}

// open_device enables every core feature that the device has.
static Device open_device(void) {
  Device d = {.physical = choose_device()};
  VkQueueFamilyProperties families[MAX_CHOICES];
  uint32_t count = MAX_CHOICES;
  vkGetPhysicalDeviceQueueFamilyProperties(d.physical, &count, families);
  while (d.family < count && !(families[d.family].queueFlags & VK_QUEUE_COMPUTE_BIT))
    d.family++;
  require(d.family < count, "the device has no compute queue");

  VkPhysicalDeviceVulkan13Features v13 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)};
  VkPhysicalDeviceVulkan12Features v12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), .pNext = &v13};
  VkPhysicalDeviceVulkan11Features v11 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), .pNext = &v12};
  VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &v11};
  vkGetPhysicalDeviceFeatures2(d.physical, &features);
  VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueFamilyIndex = d.family, .queueCount = 1,
                                   .pQueuePriorities = &(float){1}};
  VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), .pNext = &features, .queueCreateInfoCount = 1,
                             .pQueueCreateInfos = &queue};
  CHECK(vkCreateDevice(d.physical, &info, NULL, &d.handle));
  return d;
}

static uint32_t host_memory_type(const Device *d, uint32_t allowed) {
  const VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(d->physical, &memory);
  uint32_t i = 0;
  while (i < memory.memoryTypeCount && !(allowed >> i & 1 && (memory.memoryTypes[i].propertyFlags & wanted) == wanted))
    i++;
  require(i < memory.memoryTypeCount, "the device has no coherent memory that the host can see");
  return i;
}

static void create_buffer(const Device *d, Buffer *b) {
  void *content = b->path ? read_file(b->path, &b->size) : calloc(b->size + 1, 1);
  require(content && b->size > 0, "a buffer is empty");
  VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = b->size,
                             .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
  CHECK(vkCreateBuffer(d->handle, &info, NULL, &b->handle));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(d->handle, b->handle, &needs);
  VkMemoryAllocateInfo allocation = {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size,
                                     .memoryTypeIndex = host_memory_type(d, needs.memoryTypeBits)};
  VkDeviceMemory memory;
  CHECK(vkAllocateMemory(d->handle, &allocation, NULL, &memory));
  CHECK(vkBindBufferMemory(d->handle, b->handle, memory, 0));
  CHECK(vkMapMemory(d->handle, memory, 0, VK_WHOLE_SIZE, 0, &b->mapped));
  memcpy(b->mapped, content, b->size);
  free(content);
}

static VkDescriptorSetLayout create_set_layout(const Device *d, const Job *job, uint32_t set) {
  VkDescriptorSetLayoutBinding bindings[MAX_BUFFERS];
  VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .pBindings = bindings};
  for (const Buffer *b = job->buffers; b < job->buffers + job->buffer_count; b++)
    if (b->set == set)
      bindings[info.bindingCount++] =
          (VkDescriptorSetLayoutBinding){b->binding, b->type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
  VkDescriptorSetLayout layout;
  CHECK(vkCreateDescriptorSetLayout(d->handle, &info, NULL, &layout));
  return layout;
}

static VkPipelineLayout bind_buffers(const Device *d, const Job *job, VkDescriptorSet *sets) {
  VkDescriptorSetLayout set_layouts[MAX_SETS];
  for (uint32_t set = 0; set < job->set_count; set++)
    set_layouts[set] = create_set_layout(d, job, set);
  VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, MAX_BUFFERS},
                                  {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, MAX_BUFFERS}};
  VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = MAX_SETS, .poolSizeCount = 2,
                                     .pPoolSizes = sizes};
  VkDescriptorSetAllocateInfo allocation = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorSetCount = job->set_count,
                                            .pSetLayouts = set_layouts};
  CHECK(vkCreateDescriptorPool(d->handle, &pool, NULL, &allocation.descriptorPool));
  CHECK(vkAllocateDescriptorSets(d->handle, &allocation, sets));
  for (const Buffer *b = job->buffers; b < job->buffers + job->buffer_count; b++) {
    VkDescriptorBufferInfo whole = {b->handle, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), .dstSet = sets[b->set], .dstBinding = b->binding,
                                  .descriptorCount = 1, .descriptorType = b->type, .pBufferInfo = &whole};
    vkUpdateDescriptorSets(d->handle, 1, &write, 0, NULL);
  }
  VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof job->push};
  VkPipelineLayoutCreateInfo info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = job->set_count,
                                     .pSetLayouts = set_layouts, .pushConstantRangeCount = 1,
                                     .pPushConstantRanges = &range};
  VkPipelineLayout layout;
  CHECK(vkCreatePipelineLayout(d->handle, &info, NULL, &layout));
  return layout;
}

static VkPipeline create_pipeline(const Device *d, const Job *job, VkPipelineLayout layout) {
  VkShaderModuleCreateInfo code = {TYPE(SHADER_MODULE_CREATE_INFO)};
  code.pCode = read_file(job->module, &code.codeSize);
  VkSpecializationInfo values = {job->spec_count, job->specs, sizeof job->spec_values, job->spec_values};
  VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = layout,
                                      .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                                .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = job->entry,
                                                .pSpecializationInfo = &values}};
  CHECK(vkCreateShaderModule(d->handle, &code, NULL, &info.stage.module));
  VkPipeline pipeline;
  CHECK(vkCreateComputePipelines(d->handle, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
  return pipeline;
}

static void dispatch(const Device *d, const Job *job) {
  VkDescriptorSet sets[MAX_SETS];
  VkPipelineLayout layout = bind_buffers(d, job, sets);
  VkPipeline pipeline = create_pipeline(d, job, layout);
  VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO), .queueFamilyIndex = d->family};
  VkCommandBufferAllocateInfo allocation = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandBufferCount = 1};
  CHECK(vkCreateCommandPool(d->handle, &pool, NULL, &allocation.commandPool));
  VkCommandBuffer commands;
  CHECK(vkAllocateCommandBuffers(d->handle, &allocation, &commands));

  CHECK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, job->set_count, sets, 0, NULL);
  vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof job->push, job->push);
  vkCmdDispatch(commands, job->groups[0], job->groups[1], job->groups[2]);
  VkMemoryBarrier to_host = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                             .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
                       NULL, 0, NULL);
  CHECK(vkEndCommandBuffer(commands));

  VkQueue queue;
  vkGetDeviceQueue(d->handle, d->family, 0, &queue);
  VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
  CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
  CHECK(vkQueueWaitIdle(queue));
}

static void report(const Job *job) {
  for (const Buffer *b = job->buffers; b < job->buffers + job->buffer_count; b++) {
    if (b->path) {
      FILE *f = fopen(b->path, "wb");
      require(f && fwrite(b->mapped, 1, b->size, f) == b->size && fclose(f) == 0, b->path);
    }
  }
  require(job->print_count <= job->buffers[0].size / sizeof(uint32_t), "the first buffer is shorter than --print");
  const uint32_t *words = job->buffers[0].mapped;
  for (uint32_t i = 0; i < job->print_count; i++)
    printf("%" PRIu32 "%c", words[i], i + 1 < job->print_count ? ' ' : '\n');
}

int main(int argc, char **argv) {
  static Job job;
  parse_arguments(&job, argc, argv);
  Device device = open_device();
  for (uint32_t i = 0; i < job.buffer_count; i++)
    create_buffer(&device, &job.buffers[i]);
  dispatch(&device, &job);
  report(&job);
  return 0;
}
