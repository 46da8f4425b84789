/* The SVM request, which sets and gets the attributes of ordinary memory. */
#ifndef UMX_EMU_KFD_SVM_H
#define UMX_EMU_KFD_SVM_H

/** Takes the memory lock itself, because a prefetch has to release it before waiting. */
int svm_request(void *request);

#endif
